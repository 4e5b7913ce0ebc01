import * as pulumi from "@pulumi/pulumi";
import * as random from "@pulumi/random";
import type { Report } from "../base/checks/problems";
import { checkShape } from "../base/checks/shape";
import type { ClusterRef } from "../base/kubernetes/manifest";
import { secretNames, tenantId } from "../base/kubernetes/names";
import { withoutUndefined } from "../base/values/data";
import { ifReadable, unreadable } from "../live/errors";
import { foreignSecretsProblem, readBootstrapTokens, readTokens } from "../live/identity";
import { checkTokens } from "../model/cluster/resolve";
import { type TokenGenerations, tokensSchema } from "../model/cluster/schema";
import {
  secretsManifest,
  tokenFormats,
  tokenNames,
  tokenPlaceholders,
  tokenProblem,
  type Tokens,
} from "../model/identity/tokens";
import type { Profile } from "../model/platform/profile";
import { Checker, platformArgument } from "../runtime/arguments";
import { Component, Members } from "../runtime/component";
import { ArgumentResolver } from "../runtime/late/resolver";
import { isDeferred } from "../runtime/late/values";
import { isCatchUp } from "../runtime/catch-up";
import { enforce } from "../runtime/checks";
import { dependingOn, settle, unlessSkipped } from "../runtime/outputs";
import { Scope, stackIdentity } from "../runtime/scope";
import type { PlatformArgs, SecretsArgs } from "./args/generated";
import type { TenantInputs } from "./args/generated-inputs";
import type { WithInputs } from "./args/inputs";
import { secretsArgsSchema } from "./args/schemas";

/** Values to use in place of random ones. They count only when the secrets are first made, and are kept secret. */
export type Seed = {
  /**
   * The Talos token: 6 lower-case letters or digits, a dot, and 16 more.
   * @default random
   */
  readonly token?: pulumi.Input<string>;
  /**
   * The kubelets' bootstrap token, in the same form.
   * @default random
   */
  readonly bootstrapToken?: pulumi.Input<string>;
  /**
   * Talos's `cluster.id`: 32 letters or digits, or 32 bytes in base64.
   * @default random
   */
  readonly clusterId?: pulumi.Input<string>;
  /**
   * Talos's `cluster.secret`, in the same form.
   * @default random
   */
  readonly clusterSecret?: pulumi.Input<string>;
};

/** The cluster that the secrets are for, and which generations of them are in use. */
export interface TalosSecretsArgs extends SecretsArgs {
  /**
   * Gives the labels of its profile.
   * @default the `cozystack` profile
   */
  readonly platform?: PlatformArgs;
  /**
   * The first generation of each token, and the cluster's identity.
   * @default random values
   */
  readonly seed?: Seed;
}

/** The arguments, with an Output allowed wherever one can be taken. */
export type TalosSecretsInputs = WithInputs<TalosSecretsArgs, TenantInputs>;

interface Resolved extends ClusterRef {
  readonly profile: Profile;
  readonly tokens: TokenGenerations;
  readonly deletionProtection: boolean;
  /** The generations that the live cluster's tokens stand for. */
  readonly adopted?: Pick<TokenGenerations, "bootstrapGeneration" | "talosGeneration">;
  readonly seed?: Seed;
  readonly after?: pulumi.Resource[];
}

/** A tenant's tokens and cluster identity. Each is made once and carried in state, encrypted. */
export class TalosSecrets extends Component {
  /** The Secret that holds them. */
  readonly secret: pulumi.CustomResource;
  /** The name of that Secret. */
  readonly secretName: pulumi.Output<string>;
  /** The values in use, as a secret. */
  readonly tokens: pulumi.Output<Tokens>;
  readonly #members: Members<ReturnType<TalosSecrets["declare"]>>;

  constructor(name: string, args: TalosSecretsInputs, opts: pulumi.ComponentResourceOptions = {}) {
    const { given, options } = secretsArguments.take(name, args, opts);
    super("talos-fleet:index:TalosSecrets", name, {}, options);
    this.#members = new Members(
      this,
      given.map((resolved) => this.declare(name, resolved)),
    );
    this.secret = this.#members.resource((made) => made.secret);
    this.secretName = this.#members.output((made) => made.secretName);
    this.tokens = this.#members.output((made) => made.tokens);
    this.registerOutputs({ secretName: this.secretName });
  }

  /** @internal One for each generation, from the first. */
  get bootstrapTokens(): pulumi.Output<string[]> {
    return this.#members.declared.bootstrapTokens;
  }

  /** @internal */
  get generations(): TokenGenerations {
    return this.#members.declared.generations;
  }

  /** @internal */
  get madeFor(): ClusterRef {
    return this.#members.declared.madeFor;
  }

  /** @internal Whether they may be those of a cluster that already runs. */
  get seeded(): boolean {
    return this.#members.declared.seeded;
  }

  /** @internal */
  private declare(name: string, given: Resolved) {
    // What a killed update has written to the cluster is of the generations that its files name.
    const resolved = isCatchUp() ? { ...given, adopted: given.tokens } : given;
    const scope = new Scope(this, name);
    const protect = resolved.deletionProtection || undefined;
    const existing = existingValues(scope, resolved);

    const readable = scope.hook("readable", async () => {
      if ((await settle(existing)) === null)
        throw new Error(`The secrets of ${tenantId(resolved)} cannot be read from the cluster. Run again.`);
    });
    const admit = scope.hook("admit", async () => {
      const found = await settle(existing);
      if (!found) return;
      await enforce(foreignSecretsProblem(scope.live, resolved, seedInUse(resolved, found.seed)));
    });
    let after = resolved.after;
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
      // Only the first saved value checks for a Secret of another owner. The others wait for it.
      const hooks = {
        beforeCreate: [...(resolved.adopted ? [readable] : []), ...(scope.resources.length === 0 ? [admit] : [])],
      };
      const saved = scope.saveOnce(as, pulumi.secret(value), { protect, hooks, dependsOn: after });
      after = scope.resources.slice(0, 1);
      return pulumi.secret(unlessSkipped(saved.output as pulumi.Output<string>));
    };
    const generations = (last: number) => Array.from({ length: last }, (_, i) => i + 1);

    const clusterId = keep("cluster-id", "clusterId", (found) => found.seed.clusterId);
    const clusterSecret = keep("cluster-secret", "clusterSecret", (found) => found.seed.clusterSecret);
    const talosTokens = generations(resolved.tokens.talosGeneration).map((n) =>
      keep(`talos-token-${n}`, "token", (found) =>
        n === (resolved.adopted?.talosGeneration ?? 1) ? found.seed.token : undefined,
      ),
    );
    const seededBootstrap = resolved.adopted?.bootstrapGeneration ?? 1;
    const bootstrapTokens = generations(resolved.tokens.bootstrapGeneration).map((n) =>
      keep(`bootstrap-token-${n}`, "bootstrapToken", (found) =>
        n === seededBootstrap ? found.seed.bootstrapToken : n < seededBootstrap ? found.earlier[n - 1] : undefined,
      ),
    );

    const tokens: pulumi.Output<Tokens> = pulumi.output({
      clusterId,
      clusterSecret,
      token: talosTokens.at(-1)!,
      bootstrapToken: bootstrapTokens.at(-1)!,
    });
    const secret = scope.object(secretsManifest(resolved, resolved.profile, tokenPlaceholders), {
      fields: {
        stringData: tokens.apply((values) => secretsManifest(resolved, resolved.profile, values).stringData),
      },
      protect,
      dependsOn: [...scope.resources],
    });
    return {
      secret,
      secretName: dependingOn(secret, secretNames(resolved).talos),
      tokens,
      bootstrapTokens: pulumi.all(bootstrapTokens),
      generations: resolved.tokens,
      madeFor: { name: resolved.name, namespace: resolved.namespace },
      seeded: Boolean(resolved.seed ?? resolved.adopted),
    };
  }
}

interface Existing {
  readonly seed: Partial<Tokens>;
  /** The bootstrap tokens that an adopted tenant has had, from the first. */
  readonly earlier: string[];
}

/** The part of the seed that would end up in the Secret. A token that has been rotated since is a random one. */
function seedInUse({ tokens, adopted }: Resolved, seed: Partial<Tokens>): Partial<Tokens> {
  return {
    ...seed,
    token: tokens.talosGeneration === (adopted?.talosGeneration ?? 1) ? seed.token : undefined,
    bootstrapToken:
      tokens.bootstrapGeneration === (adopted?.bootstrapGeneration ?? 1) ? seed.bootstrapToken : undefined,
  };
}

/** What to use in place of random values. Null if that is in a cluster which cannot be read. */
function existingValues(scope: Scope, resolved: Resolved): pulumi.Output<Existing | null> {
  return pulumi.secret(resolved.seed ?? {}).apply(async (given) => {
    const seed = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
    new Checker(`TalosSecrets ${scope.name}`).run((report) => checkSeed(seed, report));
    if (!resolved.adopted) return { seed, earlier: [] };
    const owner = isCatchUp() ? stackIdentity() : undefined;
    const found = await ifReadable(
      Promise.all([readTokens(scope.live, resolved, owner), readBootstrapTokens(scope.live, resolved, owner)]),
    );
    if (found === unreadable) return null;
    const [current = {}, sent] = found;
    return { seed: { ...seed, ...withoutUndefined(current) }, earlier: sent.map(({ token }) => token) };
  });
}

/** Values that are still Outputs are checked once they are known. */
export function checkSeed(seed: Seed | undefined, report: Report): void {
  if (isDeferred(seed)) return;
  for (const [key, value] of Object.entries(seed ?? {})) {
    const name = tokenNames.find((known) => known === key);
    const at = report.at("seed", key);
    if (!name) at.error("unknown-key", `This is not a known key. Use one of ${tokenNames.join(", ")}.`);
    else if (typeof value !== "object" && value !== undefined) at.error("value", tokenProblem(name, value));
  }
}

export const secretsArguments = new ArgumentResolver(check, {
  title: "TalosSecrets",
  kind: "tenant",
  objects: (resolved) => [secretsManifest(resolved, resolved.profile, tokenPlaceholders)],
});

function check({ platform, seed, ...args }: TalosSecretsArgs, checker: Checker): Resolved {
  return checker.run((report) => {
    const { profile } = platformArgument(platform, report);
    const settings = checkShape(secretsArgsSchema, args, report);
    checkTokens(settings?.tokens ?? tokensSchema.parse({}), report.at("tokens"));
    checkSeed(seed, report);
    return settings && { ...settings, profile, seed };
  });
}
