/** A pool's taints. The kubelet registers its Node with them, because NodeRestriction lets it add none later. */
import * as z from "zod";
import * as field from "../../base/checks/fields";
import { type Report, show } from "../../base/checks/problems";
import { wrongType } from "../../base/checks/shape";
import { repeats, sortedEntries } from "../../base/values/data";
import { taintEffects } from "../platform/placement";

/** Kubernetes adds and removes these to show a Node's state. */
const stateTaint =
  /^node\.(kubernetes\.io\/(not-ready|unreachable|unschedulable|network-unavailable|(memory|disk|pid)-pressure)|cloudprovider\.kubernetes\.io\/(uninitialized|shutdown)|cluster\.x-k8s\.io\/(uninitialized|outdated-revision))$/;

const taintKey: field.TextRule = (key) =>
  field.labelKey(key) ??
  (stateTaint.test(key)
    ? `${show(key)} is added and removed by a controller, so it would not stay. Use a key of your own.`
    : undefined);

export const taintSchema = z
  .strictObject({
    key: field.text(taintKey).describe("The taint's key, which has the form of a label's."),
    value: field.labelValue().optional().describe("The taint's value. By default it has none."),
    effect: z
      .enum(taintEffects)
      .describe("What happens to pods that do not tolerate the taint: NoSchedule, PreferNoSchedule or NoExecute."),
  })
  .register(wrongType, {
    message: "This is not a map. Write a taint like {key: dedicated, value: gpu, effect: NoSchedule}.",
  });

export type Taint = z.output<typeof taintSchema>;

/** As kubectl and the autoscaler read it. */
export const formatTaint = ({ key, value, effect }: Taint): string => `${key}${value ? `=${value}` : ""}:${effect}`;

/** In one order, however they were listed. */
export function resolveTaints(taints: readonly Taint[], report: Report): Taint[] {
  for (const i of repeats(taints, ({ key, effect }) => `${key}:${effect}`)) {
    const { key, effect } = taints[i]!;
    report
      .at(i)
      .error("duplicate", `${show(key)} is listed twice with ${effect}, and no such Node can register. Remove one.`);
  }
  const byText = Object.fromEntries(taints.map((taint) => [formatTaint(taint), taint]));
  return sortedEntries(byText).map(([, { key, value, effect }]) => ({ key, value: value || undefined, effect }));
}

interface TaintedPool {
  readonly name: string;
  readonly settings: { readonly taints: readonly Taint[]; readonly maxReplicas: number };
}

export const repelsPods = ({ settings }: TaintedPool): boolean =>
  settings.taints.some(({ effect }) => effect !== "PreferNoSchedule");

/** @param report The tenant's. */
export function checkUntaintedPool(pools: readonly TaintedPool[], report: Report): void {
  const usable = pools.filter(({ settings }) => settings.maxReplicas > 0);
  if (!usable[0] || !usable.every(repelsPods)) return;
  report
    .at("nodeGroups", usable[0].name, "taints")
    .warn(
      "tainted-pools",
      "Every pool is tainted, so CoreDNS and the other addons have no Node unless they tolerate that. Add a pool " +
        "without taints, or give the addons tolerations.",
    );
}
