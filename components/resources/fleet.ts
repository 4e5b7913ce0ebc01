import { readFileSync } from "node:fs";
import * as pulumi from "@pulumi/pulumi";
import { GoldenImageCatalog } from "./catalog";
import { UnreadableFleet } from "../fleet/files";
import { type Fleet, type LoadedFleet, loadFleet } from "../model/fleet/load";
import { parseStackName } from "../model/shards/assignment";
import { type Assignment, assignmentOf, idOf, parseSlice, type Slice, sliceVariable } from "../model/fleet/part";
import { TenantCluster } from "../tenant/component";
import { enableTeardown } from "./facts";
import { Checked, Gate, InvalidInput, refuseErrors } from "../runtime/arguments";
import { placementGuards } from "./placement";

export interface DeployedFleet {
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

/** The same, but under the command line it reads only this stack's tenants, and the assignment speaks for the rest. */
export function requireSlice(path: string): { fleet: Fleet; assignment?: Assignment } {
  const file = process.env[sliceVariable];
  const slice = file ? (JSON.parse(readFileSync(file, "utf8")) as Slice) : undefined;
  if (slice?.stack !== pulumi.getStack()) return { fleet: requireFleet(path) };
  return { fleet: required(path, () => parseSlice(slice)), assignment: slice.assignment };
}

/**
 * Declares a fleet's catalog and tenants on the management cluster that the provider reaches. Of a sharded fleet it
 * declares what belongs to the running stack.
 * @param assignment The stack of every tenant, if `fleet` lacks those of other stacks.
 */
export function deployFleet(fleet: Fleet, provider: pulumi.ProviderResource, assignment?: Assignment): DeployedFleet {
  enableTeardown(provider);
  const { root, shard } = parseStackName(pulumi.getStack());
  const opts = { providers: [provider] };
  const { platform } = fleet;
  const catalog =
    fleet.catalog && shard === undefined
      ? new GoldenImageCatalog("catalog", new Checked({ catalog: fleet.catalog, platform }), opts)
      : undefined;
  const link = catalog?.link ?? { catalog: fleet.catalog, resourcesOf: () => [] };

  const own = fleet.tenants.filter(({ tenant }) => tenant.shard === shard);
  const byId = new Map(own.map((entry) => [idOf(entry), entry.tenant]));
  const transformations = [placementGuards(provider, byId, assignment ?? assignmentOf(fleet, root))];
  // One gate for all, so that a mistake which shows only with a stamp still stops the whole stack before any change.
  const gate = new Gate("With the values stamped in this stack, the fleet");
  const tenants = own.map((entry) => {
    const plan = new Checked({ tenant: entry.tenant, catalog: link, gate, locate: entry.section.locate });
    return [idOf(entry), new TenantCluster(idOf(entry), plan, { ...opts, transformations })] as const;
  });
  return { catalog, tenants: Object.fromEntries(tenants) };
}
