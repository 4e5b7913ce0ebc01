/** Where pods run on the management cluster. Control planes and worker VMs are placed with the same keys. */
import type { Toleration } from "kubernetes-types/core/v1";
import * as z from "zod";
import * as field from "../../base/checks/fields";
import { type Report, show } from "../../base/checks/problems";
import type { Spelling } from "../../base/checks/spellings";
import { canonicalJson } from "../../base/values/canonical";
import { repeats, sortedEntries } from "../../base/values/data";

export const taintEffects = ["NoSchedule", "PreferNoSchedule", "NoExecute"] as const;

const toleration = z.strictObject({
  key: field.optionalText(field.labelKey).describe("The taint's key. Without one, `Exists` tolerates every taint."),
  operator: z.enum(["Equal", "Exists"]).optional().describe("`Exists` tolerates any value. By default Equal."),
  value: field.labelValue().optional().describe("The value that the taint must have, with the operator `Equal`."),
  effect: z.enum(taintEffects).optional().describe("The effect that is tolerated. By default every effect is."),
  tolerationSeconds: z.int().min(0).optional().describe("How long a NoExecute taint is tolerated. By default always."),
});

export const placementFields = {
  nodeSelector: z
    .record(field.text(field.labelKey), field.labelValue())
    .default({})
    .describe("Labels that a node of the management cluster must have."),
  tolerations: z.array(toleration).default([]).describe("Taints of those nodes that are tolerated, as on a pod."),
  spread: z
    .array(field.text(field.labelKey))
    .default([])
    .describe("The node labels, such as `kubernetes.io/hostname`, over whose values the replicas are spread."),
};

/** For the `refusedKeys` of a schema with those fields. */
export const misplacedPlacementKeys = {
  topologySpreadConstraints: "Give the topology keys as a list under spread, like [kubernetes.io/hostname].",
};

/** Reads `selector` as `nodeSelector`, in the map that holds `placement`. */
export const shortSelector: Spelling = (map) => map.move(["placement", "selector"], ["placement", "nodeSelector"]);

/** Words that are valid keys of a label, but that nodes seldom have, and the keys that they stand for. */
const topologyKeys = new Map([
  ...["host", "hostname", "node"].map((word) => [word, "kubernetes.io/hostname"] as const),
  ...["zone", "region"].map((word) => [word, `topology.kubernetes.io/${word}`] as const),
]);

export type Placement = z.output<z.ZodObject<typeof placementFields>>;

/** The API server refuses each of these in a pod, but not in the objects from which the pod is made. */
export function checkPlacement({ tolerations, spread }: Placement, report: Report): void {
  for (const i of repeats(spread))
    report.at("spread", i).error("duplicate", `${show(spread[i])} is listed twice. Remove one.`);
  spread.forEach((key, i) => {
    if (!topologyKeys.has(key)) return;
    const message = `${show(key)} spreads nothing, unless the nodes have a label of exactly that name.`;
    report.at("spread", i).warn("spread-key", `${message} Write ${topologyKeys.get(key)}.`);
  });
  tolerations.forEach(({ key, operator, value, effect, tolerationSeconds }, i) => {
    const refuse = (name: string, message: string) => report.at("tolerations", i, name).error("toleration", message);
    if (!key && operator !== "Exists")
      refuse("key", "The toleration has no key. Give one, or set operator: Exists to tolerate every taint.");
    if (value && operator === "Exists")
      refuse("value", `${show(value)} cannot be combined with operator: Exists. Remove one of them.`);
    if (tolerationSeconds !== undefined && effect !== "NoExecute")
      refuse("tolerationSeconds", `${tolerationSeconds} applies only to effect: NoExecute. Set that, or remove this.`);
  });
}

/** In one order and one spelling, however they were written. */
export function canonicalTolerations({ tolerations }: Pick<Placement, "tolerations">): Toleration[] {
  const spelt = tolerations.map(({ key, operator, value, effect, tolerationSeconds }) => ({
    key: key || undefined,
    operator: operator ?? "Equal",
    value: value || undefined,
    effect,
    tolerationSeconds,
  }));
  return sortedEntries(Object.fromEntries(spelt.map((it) => [canonicalJson(it), it]))).map(([, it]) => it);
}
