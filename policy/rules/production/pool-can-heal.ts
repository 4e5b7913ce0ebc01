import type { LabelSelector, LabelSelectorRequirement } from "kubernetes-types/meta/v1";
import * as z from "zod";
import { show } from "../../../components/base/checks/problems";
import type { Named } from "../../../components/base/kubernetes/kinds";
import { keys } from "../../../components/base/kubernetes/names";
import type { Field } from "../../objects/field";
import { anyVersion, type KubeObject } from "../../objects/object";
import { Pool } from "../../objects/pool";
import { stackRule } from "../rule";

type HealthCheck = KubeObject<Named<"MachineHealthCheck">>;

function selects(selector: Field<LabelSelector>, label: (key: string) => string | undefined): boolean {
  const equal = selector.at("matchLabels");
  const holds = (expression: Field<LabelSelectorRequirement>) => {
    const value = label(expression.at("key").text() ?? "");
    const operator = expression.at("operator").text();
    if (operator === "Exists" || operator === "DoesNotExist") return (value !== undefined) === (operator === "Exists");
    return (value !== undefined && expression.at("values").texts().includes(value)) === (operator === "In");
  };
  return (
    equal.keys().every((key) => label(key) === equal.at(key).text()) &&
    selector.at("matchExpressions").items().every(holds)
  );
}

function watches(check: HealthCheck, pool: Pool): boolean {
  const { deployment, clusterName } = pool;
  if (check.namespace !== deployment.namespace || check.at("spec", "clusterName").text() !== clusterName) return false;
  // Cluster API adds these two to every Machine.
  const added = new Map<string, string>([
    [keys.clusterName, clusterName],
    [keys.deploymentName, deployment.name],
  ]);
  const labels = deployment.at("spec", "template", "metadata").at("labels");
  return selects(check.at("spec", "selector"), (key) => added.get(key) ?? labels.at(key).text());
}

/** Why a check would replace no worker of a pool of this size, in either API version. */
function obstacle(check: HealthCheck, size: number): string | undefined {
  const trigger = check.at("spec", "remediation", "triggerIf");
  const either = (...fields: Field[]) => fields.find((field) => field.text());

  const range = either(check.at("spec", "unhealthyRange"), trigger.at("unhealthyInRange"));
  if (range) {
    const [least = 0, most = 0] = range.text()!.match(/\d+/g)?.map(Number) ?? [];
    if (most >= 1 && least <= size) return undefined;
    return `${range.place} of ${check.owner} is ${show(range.value())}. Start the range at 1`;
  }
  const limit = either(check.at("spec", "maxUnhealthy"), trigger.at("unhealthyLessThanOrEqualTo"));
  const text = limit?.text() ?? "100%";
  const allowed = text.endsWith("%") ? Math.floor((parseInt(text, 10) * size) / 100) : Number(text);
  if (allowed >= 1) return undefined;
  return `${limit!.place} of ${check.owner} is ${show(limit!.value())}, which comes to no worker. Set maxUnhealthy to 1 or 100%`;
}

export const poolCanHeal = stackRule({
  name: "pool-can-heal",
  description:
    "A pool's health check can replace a worker, because Cluster API rounds `maxUnhealthy` down and so never heals a " +
    "pool of one at 50%.",
  kinds: [anyVersion.MachineDeployment],
  settings: z.strictObject({
    size: z.enum(["largest", "smallest"]).default("largest").describe("The size of the pool at which it must heal."),
  }),
  *judge(deployment, stack, settings) {
    if (deployment.leavesAlone(deployment.at("spec", "template"))) return;
    const bound = (key: string) =>
      Number(deployment.annotation(key).text() ?? deployment.at("spec", "replicas").text() ?? 1);
    if (bound(keys.maxSize) === 0) return;
    const size = Math.max(1, bound(settings.size === "largest" ? keys.maxSize : keys.minSize));

    const pool = new Pool(deployment, stack);
    const checks = stack.objects
      .filter((object) => object.is(anyVersion.MachineHealthCheck))
      .filter((check) => watches(check, pool));
    if (checks.length === 0) yield "No MachineHealthCheck in this stack selects its workers. Add one.";
    const obstacles = checks.map((check) => obstacle(check, size));
    if (!obstacles.every(Boolean)) return;
    for (const why of obstacles) yield `At its ${settings.size} size, ${size}, it is never healed: ${why}.`;
  },
});
