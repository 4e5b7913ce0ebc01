/** What one stack deploys of a fleet. */
import { tenantId } from "../../base/kubernetes/names";
import { stackName } from "../shards/assignment";
import type { SourceFile } from "./files";
import { type Fleet, type FleetTenant, type LoadedFleet, parseFleet } from "./load";
import { writtenId } from "./section";

/** The stack of each tenant, by `namespace/name`. */
export type Assignment = Readonly<Record<string, string>>;

export const idOf = ({ tenant }: FleetTenant): string => tenantId(tenant.controlPlane.cluster);

export const assignmentOf = ({ tenants }: Fleet, root: string): Assignment =>
  Object.fromEntries(tenants.map((entry) => [idOf(entry), stackName(root, entry.tenant.shard)]));

/**
 * The files that one stack needs, out of a fleet that has been checked as a whole. A shard's program then loads no
 * other shard's tenants, and deploys exactly the text that `plan` read.
 */
export interface Slice {
  readonly stack: string;
  readonly sources: readonly SourceFile[];
  readonly assignment: Assignment;
}

/** Names the file in which the command line hands a slice to the program. */
export const sliceVariable = "TALOS_FLEET_SLICE";

/** @param part The fleet with only the stack's tenants. */
export function sourcesOf(part: Fleet, all: readonly SourceFile[] = part.sources): SourceFile[] {
  const sections = [...part.shared, ...part.classes.values(), ...part.tenants.map(({ section }) => section)];
  const needed = new Set(sections.flatMap(({ files }) => files));
  return all.filter(({ name }) => needed.has(name));
}

export function parseSlice({ stack, sources, assignment }: Slice): LoadedFleet {
  // An entry that is not known to be another stack's is read, so that no odd spelling can drop a tenant.
  const wanted = (entry: unknown) => (assignment[writtenId(entry)] ?? stack) === stack;
  return parseFleet(sources, [], wanted);
}
