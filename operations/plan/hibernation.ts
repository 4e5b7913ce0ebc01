/** What a plan cannot do inside a tenant whose API server is away. */
import { keys, tenantId } from "../../components/base/kubernetes/names";
import { dig } from "../../components/base/values/data";
import type { Step } from "../pulumi/events";
import type { Changes, PlanFinding } from "./model";
import { isObject, objectOf } from "./owners";

/** Flux uninstalls nothing when a suspended release is deleted, and hibernation suspends them all. */
export function strandedAddonProblems(steps: readonly Step[], { tenants }: Changes): PlanFinding[] {
  const staying = new Set(tenants.flatMap(({ tenant, action }) => (action === "changed" ? tenant : [])));
  return steps.flatMap((step): PlanFinding[] => {
    if (step.op !== "delete" || !isObject(step)) return [];
    const release = objectOf(step, "before");
    const { name, namespace = "", labels = {} } = release.metadata;
    const subject = tenantId({ namespace, name: labels[keys.tenant] ?? "" });
    if (release.kind !== "HelmRelease" || dig(release, "spec", "suspend") !== true || !staying.has(subject)) return [];
    const message =
      `HelmRelease ${name} is deleted while it is suspended, so what it installed stays in the tenant. To have that ` +
      "removed, wake the tenant first, and turn the addon off in a later run.";
    return [{ severity: "warning", source: "preview", rule: "hibernated-addon", subject, message }];
  });
}
