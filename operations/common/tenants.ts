import { nearest } from "../../components/base/checks/nearest";
import { show } from "../../components/base/checks/problems";
import { refOf } from "../../components/base/kubernetes/names";
import { CannotRun } from "./outcome";

/** The tenants that `name` or `namespace/name` stands for. It throws if there are none. */
export function matchTenants(ids: readonly string[], given: string): string[] {
  const found = ids.filter((id) => id === given || refOf(id).name === given);
  if (found.length > 0) return found;
  const guess = ids.length > 0 && nearest(given, given.includes("/") ? [...ids] : ids.map((id) => refOf(id).name));
  throw new CannotRun(
    `There is no tenant ${show(given)}. ${guess ? `The nearest is ${guess}.` : "The cluster has none."}`,
  );
}
