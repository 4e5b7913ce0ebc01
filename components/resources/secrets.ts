import * as pulumi from "@pulumi/pulumi";
import * as random from "@pulumi/random";
import * as z from "zod";
import { nearest } from "../checks/nearest";
import type { Report } from "../base/checks/problems";
import { checkShape } from "../base/checks/shape";
import { checkTokens } from "../model/cluster/resolve";
import { clusterRefSchema, type TokenGenerations, tokensSchema } from "../model/cluster/schema";
import { controlPlaneSchema } from "../model/control-plane/schema";
import { checkArguments, Checked, platformArgument } from "../runtime/arguments";
import { enforce } from "../runtime/checks";
import { settle } from "../runtime/outputs";
import { Scope } from "../runtime/scope";
import { unlessSkipped } from "../engine/skipped";
import { ifReadable, unreadable } from "../live/errors";
import type { Profile } from "../model/platform/profile";
import type { PlatformArgs } from "../model/platform/schema";
import { withoutUndefined } from "../base/values/data";
import type { ClusterRef } from "../base/kubernetes/manifest";
import { secretNames, tenantId } from "../base/kubernetes/names";
import { foreignSecretsProblem, readBootstrapTokens, readTokens } from "../live/identity";
import {
  secretsManifest,
  tokenFormats,
  tokenNames,
  tokenPlaceholders,
  tokenProblem,
  type Tokens,
} from "../model/identity/tokens";

/** Values to use in place of random ones. They count only when the secrets are first made, and are kept secret. */
export type Seed = { readonly [Name in keyof Tokens]?: pulumi.Input<string> };

const { deletionProtection, adopted, tokens } = controlPlaneSchema.shape;
const argsSchema = z.strictObject({ ...clusterRefSchema.shape, deletionProtection, adopted, tokens });

export interface TalosSecretsArgs extends z.input<typeof argsSchema> {
  /** Gives the labels of its profile. @default the `cozystack` profile */
  readonly platform?: PlatformArgs;
  /** The first generation of each token, and the cluster's identity. @default random values */
  readonly seed?: Seed;
}

interface Plan extends ClusterRef {
  readonly profile: Profile;
  readonly tokens: TokenGenerations;
  readonly deletionProtection: boolean;
  /** The generations that the live cluster's tokens stand for. */
  readonly adopted?: Pick<TokenGenerations, "bootstrapGeneration" | "talosGeneration">;
  readonly seed?: Seed;
  readonly after?: pulumi.Resource[];
}

/** A tenant's tokens and cluster identity. Each is made once and carried in state, encrypted. */
export class TalosSecrets extends pulumi.ComponentResource {
  /** The name of the Secret that holds them. */
  readonly secretName: pulumi.Output<string>;
  /** The values in use, as a secret. */
  readonly tokens: pulumi.Output<Tokens>;
  /** @internal One for each generation, from the first. */
  readonly bootstrapTokens: pulumi.Output<string[]>;
  /** @internal */
  readonly generations: TokenGenerations;
  /** @internal Whether they may be those of a cluster that already runs. */
  readonly seeded: boolean;

  constructor(name: string, args: TalosSecretsArgs, opts?: pulumi.ComponentResourceOptions);
  /** @internal */
  constructor(name: string, args: Checked<Plan>, opts?: pulumi.ComponentResourceOptions);
  constructor(name: string, args: TalosSecretsArgs | Checked<Plan>, opts: pulumi.ComponentResourceOptions = {}) {
    const plan = args instanceof Checked ? args.value : check(name, args);
    super("talos-fleet:index:TalosSecrets", name, {}, opts);
    const scope = new Scope(this, name);
    const protect = plan.deletionProtection || undefined;
    const existing = existingValues(scope, plan);

    const readable = scope.hook("readable", async () => {
      if ((await settle(existing)) === null)
        throw new Error(`The secrets of ${tenantId(plan)} cannot be read from the cluster. Run again.`);
    });
    const admit = scope.hook("admit", async () => {
      const found = await settle(existing);
      if (!found) return;
      await enforce(foreignSecretsProblem(scope.live, plan, seedInUse(plan, found.seed)));
    });
    let after = plan.after;
    const keep = (as: string, token: keyof Tokens, pick: (found: Existing) => string | undefined) => {
      const format = tokenFormats[token];
      const fresh = new random.RandomPassword(
        `${name}/${as}`,
        { ...format.alphabet, special: false },
        { parent: this },
      );
      const value = pulumi
        .all([existing, unlessSkipped(fresh.result)])
        .apply(([found, result]) => found && (pick(found) ?? format.fromRandom(result)));
      // The first stamp stands for them all: once it exists, the tenant is known to this stack.
      const hooks = {
        beforeCreate: [...(plan.adopted ? [readable] : []), ...(scope.resources.length === 0 ? [admit] : [])],
      };
      const stamp = scope.stamp(as, pulumi.secret(value), { protect, hooks, dependsOn: after });
      after = scope.resources.slice(0, 1);
      return pulumi.secret(unlessSkipped(stamp.output as pulumi.Output<string>));
    };
    const generations = (last: number) => Array.from({ length: last }, (_, i) => i + 1);

    const clusterId = keep("cluster-id", "clusterId", (found) => found.seed.clusterId);
    const clusterSecret = keep("cluster-secret", "clusterSecret", (found) => found.seed.clusterSecret);
    const talosTokens = generations(plan.tokens.talosGeneration).map((n) =>
      keep(`talos-token-${n}`, "token", (found) =>
        n === (plan.adopted?.talosGeneration ?? 1) ? found.seed.token : undefined,
      ),
    );
    const seededBootstrap = plan.adopted?.bootstrapGeneration ?? 1;
    const bootstrapTokens = generations(plan.tokens.bootstrapGeneration).map((n) =>
      keep(`bootstrap-token-${n}`, "bootstrapToken", (found) =>
        n === seededBootstrap ? found.seed.bootstrapToken : n < seededBootstrap ? found.earlier[n - 1] : undefined,
      ),
    );

    this.tokens = pulumi.output({
      clusterId,
      clusterSecret,
      token: talosTokens.at(-1)!,
      bootstrapToken: bootstrapTokens.at(-1)!,
    });
    this.bootstrapTokens = pulumi.all(bootstrapTokens);
    this.generations = plan.tokens;
    this.seeded = Boolean(plan.seed ?? plan.adopted);
    const secret = scope.object(secretsManifest(plan, plan.profile, tokenPlaceholders), {
      fields: { stringData: this.tokens.apply((values) => secretsManifest(plan, plan.profile, values).stringData) },
      protect,
      dependsOn: [...scope.resources],
    });
    this.secretName = secret.urn.apply(() => secretNames(plan).talos);
    this.registerOutputs({ secretName: this.secretName });
  }
}

interface Existing {
  readonly seed: Partial<Tokens>;
  /** The bootstrap tokens that an adopted tenant has had, from the first. */
  readonly earlier: string[];
}

/** The part of the seed that would end up in the Secret. A token that has been rotated since is a random one. */
function seedInUse({ tokens, adopted }: Plan, seed: Partial<Tokens>): Partial<Tokens> {
  return {
    ...seed,
    token: tokens.talosGeneration === (adopted?.talosGeneration ?? 1) ? seed.token : undefined,
    bootstrapToken:
      tokens.bootstrapGeneration === (adopted?.bootstrapGeneration ?? 1) ? seed.bootstrapToken : undefined,
  };
}

/** What to use in place of random values. Null if that is in a cluster which cannot be read. */
function existingValues(scope: Scope, plan: Plan): pulumi.Output<Existing | null> {
  return pulumi.secret(plan.seed ?? {}).apply(async (given) => {
    const seed = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
    checkArguments(`TalosSecrets ${scope.name}`, (report) => checkSeed(seed, report));
    if (!plan.adopted) return { seed, earlier: [] };
    const found = await ifReadable(Promise.all([readTokens(scope.live, plan), readBootstrapTokens(scope.live, plan)]));
    if (found === unreadable) return null;
    const [current = {}, sent] = found;
    return { seed: { ...seed, ...withoutUndefined(current) }, earlier: sent.map(({ token }) => token) };
  });
}

/** Values that are still Outputs are checked once they are known. */
export function checkSeed(seed: Seed | undefined, report: Report): void {
  for (const [key, value] of Object.entries(seed ?? {})) {
    const name = tokenNames.find((known) => known === key);
    const at = report.at("seed", key);
    if (!name) at.error("unknown-key", `This is not a known key. The nearest is ${nearest(key, tokenNames)}.`);
    else if (typeof value !== "object" && value !== undefined) at.error("value", tokenProblem(name, value));
  }
}

function check(name: string, { platform, seed, ...args }: TalosSecretsArgs): Plan {
  return checkArguments(`TalosSecrets ${name}`, (report) => {
    const { profile } = platformArgument(platform, report);
    const settings = checkShape(argsSchema, args, report);
    checkTokens(settings?.tokens ?? tokensSchema.parse({}), report.at("tokens"));
    checkSeed(seed, report);
    return settings && { ...settings, profile, seed };
  });
}
