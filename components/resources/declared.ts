/** What this run has declared on one management cluster. A delete hook asks it what else is going, and what stays. */
import type { Cluster } from "../model/cluster/cluster";
import type { Assignment } from "../model/fleet/part";
import type { Site } from "../runtime/connection";
import { notYetKnown } from "../runtime/late/rules";
import type { Scope } from "../runtime/scope";

export interface DeclaredPool {
  readonly maxReplicas: number;
  /** Whether this run creates its MachineDeployment. */
  isNew: boolean;
}

class Declared {
  /** By `namespace/name`. */
  readonly tenants = new Map<string, Cluster>();
  /** Those of the tenants that `deployFleet` declares. */
  readonly inFleet = new Set<string>();
  /** The stack of every tenant of that fleet. */
  assignment: Assignment = {};
  /** By the `namespace/name` of the MachineDeployment. */
  readonly pools = new Map<string, DeclaredPool>();
}

const bySite = new WeakMap<Site, Declared>();

export function declaredOn(site: Site): Declared {
  if (!bySite.has(site)) bySite.set(site, new Declared());
  return bySite.get(site)!;
}

/** It only warns, since release 0.1.0 let two components apply the same objects. */
export function warnOfTwin(scope: Scope, { namespace }: Cluster, what: string): void {
  // Namespaces that a preview does not know may differ.
  if (namespace === notYetKnown) return;
  scope.warn(
    `${what} is declared twice, so two components overwrite each other's objects. Give one of them another name. If ` +
      "both are deployed, first take that one out of state with `pulumi state delete`, or its deletion takes the " +
      "objects of both.",
  );
}
