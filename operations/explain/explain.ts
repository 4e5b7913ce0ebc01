import { nearest } from "../../components/base/checks/nearest";
import { show } from "../../components/base/checks/problems";
import { type LoadedFleet, loadFleet } from "../../components/model/fleet/load";
import { idOf } from "../../components/model/fleet/part";
import { CannotRun } from "../common/outcome";
import { matchTenants } from "../common/tenants";
import { type ExplainedValue, explainValues } from "./values";

export interface ExplainOptions {
  /** A fleet file, or a folder of them. */
  readonly path: string;
  /** As `namespace/name`, or the name alone if only one tenant has it. */
  readonly tenant: string;
  /** Only this key and those under it, such as `nodeGroups.main`. @default all */
  readonly key?: string;
}

export interface Explanation {
  /** As `namespace/name`. */
  readonly tenant: string;
  /** Its class, that class's class, and so on. */
  readonly classes: readonly string[];
  readonly values: readonly ExplainedValue[];
}

function under(values: readonly ExplainedValue[], key: string): ExplainedValue[] {
  const found = values.filter(({ path }) => path.startsWith(key) && /^($|[.[])/.test(path.slice(key.length)));
  if (found.length > 0) return found;
  const depth = key.split(".").length;
  const known = new Set(values.map(({ path }) => path.split(".", depth).join(".")));
  throw new CannotRun(`The tenant has no value at ${show(key)}. The nearest key is ${nearest(key, [...known])}.`);
}

/**
 * `talos-fleet explain`: each value of a tenant, and where it comes from. It reads only the fleet's files, and so takes
 * every pool as new.
 * @returns The explanation, or only the fleet's `problems` if its files have errors.
 */
export function explain({ path, tenant, key }: ExplainOptions): Explanation | Pick<LoadedFleet, "problems"> {
  const { fleet, problems } = loadFleet(path);
  if (!fleet) return { problems };
  const ids = fleet.tenants.map(idOf);
  if (ids.length === 0) throw new CannotRun(`The fleet ${path} has no tenants. Give the folder of an environment.`);
  const matches = matchTenants(ids, tenant);
  if (matches.length > 1) throw new CannotRun(`${show(tenant)} may be ${matches.join(" or ")}. Give one of them.`);
  const entry = fleet.tenants[ids.indexOf(matches[0]!)]!;
  const values = explainValues(fleet, entry);
  return { tenant: idOf(entry), classes: entry.section.classes, values: key ? under(values, key) : values };
}
