import { labelKey } from "../../base/checks/fields";
import { show } from "../../base/checks/problems";
import { keys } from "../../base/kubernetes/names";
import type { PlatformSettings } from "./schema";

type Constraint = PlatformSettings["topologySpreadConstraints"][number];

/** Why no VM would start under this constraint. A machine template accepts it, and KubeVirt or its pod then does not. */
export function spreadProblem(constraint: Constraint): string | undefined {
  const { topologyKey, matchLabelKeys = [], minDomains, whenUnsatisfiable } = constraint;
  const odd = [topologyKey, ...matchLabelKeys].find((key) => labelKey(key));
  if (odd) return `${show(odd)} is not the key of a label, so no VM starts. Write it like topology.kubernetes.io/zone.`;
  if (matchLabelKeys.includes(keys.clusterName))
    return `matchLabelKeys has ${keys.clusterName}, which already selects the workers, so no VM starts. Remove it.`;
  if (minDomains === undefined || whenUnsatisfiable === "DoNotSchedule") return undefined;
  return `minDomains is ${minDomains} under ${whenUnsatisfiable}, so no VM starts. Remove it, or use DoNotSchedule.`;
}
