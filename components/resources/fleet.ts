import { readFileSync, writeFileSync } from "node:fs";
import * as pulumi from "@pulumi/pulumi";
import { asProblem } from "../base/checks/problems";
import { deployedVariable } from "../model/fleet/creation";
import { UnreadableFleet } from "../model/fleet/files";
import { type Fleet, type LoadedFleet, loadFleet } from "../model/fleet/load";
import { type Assignment, assignmentOf, idOf, parseSlice, type Slice, sliceVariable } from "../model/fleet/part";
import { sharedSection } from "../model/fleet/shared-section";
import { parseStackName } from "../model/shards/assignment";
import { Barrier, InvalidInput, refuseErrors } from "../runtime/arguments";
import { siteOf } from "../runtime/connection";
import { refuseOpenIntents } from "../runtime/intent";
import { catalogArguments, GoldenImageCatalog } from "./catalog";
import { declaredOn } from "./declared";
import { enableTeardown } from "./teardown";
import { located } from "./hazards";
import { placementGuards } from "./placement";
import { tenantArguments, TenantCluster } from "./tenant";

/** What `deployFleet` declared. */
export interface DeployedFleet {
  /** Absent if the fleet has none, and in a shard. */
  readonly catalog?: GoldenImageCatalog;
  /** By `namespace/name`. */
  readonly tenants: Readonly<Record<string, TenantCluster>>;
}

function required(path: string, load: () => LoadedFleet): Fleet {
  const subject = `The fleet ${path}`;
  try {
    const { fleet, problems } = load();
    refuseErrors(subject, problems);
    return fleet!;
  } catch (error) {
    if (!(error instanceof UnreadableFleet)) throw error;
    throw new InvalidInput(subject, [{ severity: "error", rule: "unreadable", path: "", message: error.message }]);
  }
}

/** Loads a fleet inside a Pulumi program: warnings are logged, and any error stops the program with all of them. */
export const requireFleet = (path: string): Fleet => required(path, () => loadFleet(path));

/**
 * Like `requireFleet`. When the `talos-fleet` command started the program, it loads only this stack's tenants, and a map
 * from every tenant to its stack, which tells a tenant that has moved from one that was deleted.
 */
export function requireSlice(path: string): { fleet: Fleet; assignment?: Assignment } {
  const file = process.env[sliceVariable];
  const slice = file ? (JSON.parse(readFileSync(file, "utf8")) as Slice) : undefined;
  const stack = pulumi.getStack();
  if (slice?.stack === stack) {
    tellDeployed(slice);
    return { fleet: required(path, () => parseSlice(slice)), assignment: slice.assignment };
  }
  const fleet = requireFleet(path);
  tellDeployed({ stack, sources: fleet.sources, assignment: assignmentOf(fleet, parseStackName(stack).root) });
  return { fleet };
}

function tellDeployed(slice: Slice): void {
  const file = process.env[deployedVariable];
  if (file) writeFileSync(file, JSON.stringify(slice));
}

/**
 * Declares a fleet's catalog and tenants on the management cluster that the provider reaches. Of a sharded fleet it
 * declares what belongs to the running stack.
 * @param opts Given to the catalog and to every tenant. A `parent` is part of their URNs, so adding one to a stack that
 * exists needs an alias.
 */
export function deployFleet(
  fleet: Fleet,
  provider: pulumi.ProviderResource,
  opts?: pulumi.ComponentResourceOptions,
): DeployedFleet;
/**
 * Declares a fleet that lacks the tenants of other stacks.
 * @param assignment The stack of every tenant, by `namespace/name`.
 * @param opts Given to the catalog and to every tenant.
 */
export function deployFleet(
  fleet: Fleet,
  provider: pulumi.ProviderResource,
  assignment?: Assignment,
  opts?: pulumi.ComponentResourceOptions,
): DeployedFleet;
export function deployFleet(
  fleet: Fleet,
  provider: pulumi.ProviderResource,
  third: Assignment | pulumi.ComponentResourceOptions = {},
  opts?: pulumi.ComponentResourceOptions,
): DeployedFleet {
  return isAssignment(third)
    ? declareFleet(fleet, provider, opts, third)
    : declareFleet(fleet, provider, opts ?? third);
}

/** A tenant's ID has a slash, and no option's name has. */
const isAssignment = (value: object): value is Assignment => Object.keys(value).some((key) => key.includes("/"));

function declareFleet(
  fleet: Fleet,
  provider: pulumi.ProviderResource,
  { provider: other, providers = [], ...rest }: pulumi.ComponentResourceOptions = {},
  assignment?: Assignment,
): DeployedFleet {
  enableTeardown(provider);
  const { root, shard } = parseStackName(pulumi.getStack());
  // The last provider of a package counts, so the caller's options cannot send objects to another cluster.
  const opts = { ...rest, providers: [...Object.values(providers), ...(other ? [other] : []), provider] };
  const { platform } = fleet;
  const platformHazards = located(platform.hazards, sharedSection(fleet, "platform")?.locate ?? asProblem);
  const catalog =
    fleet.catalog && shard === undefined
      ? new GoldenImageCatalog(
          "catalog",
          catalogArguments.from({ catalog: fleet.catalog, platform, locate: sharedSection(fleet, "catalog")?.locate }),
          opts,
        )
      : undefined;
  const link = catalog?.link ?? { catalog: fleet.catalog, resourcesOf: () => [] };

  const own = fleet.tenants.filter(({ tenant }) => tenant.shard === shard);
  const byId = new Map(own.map((entry) => [idOf(entry), entry.tenant]));
  const site = siteOf(provider);
  for (const id of byId.keys()) declaredOn(site).inFleet.add(id);
  declaredOn(site).assignment = assignment ?? assignmentOf(fleet, root);
  const guards = placementGuards(site, byId);
  const transformations = [...(opts.transformations ?? []), guards];
  // Some mistakes show only once a pool's stamp has loaded. With one barrier for all, no tenant changes before that.
  const barrier = new Barrier("With the defaults that its existing pools were created with, the fleet");
  barrier.add(refuseOpenIntents(site.live, new Set(byId.keys())).then(() => []));
  const tenants = own.map((entry) => {
    const args = tenantArguments.from({
      tenant: entry.tenant,
      catalog: link,
      barrier,
      locate: entry.section.locate,
      platformHazards,
    });
    return [idOf(entry), new TenantCluster(idOf(entry), args, { ...opts, transformations })] as const;
  });
  return { catalog, tenants: Object.fromEntries(tenants) };
}
