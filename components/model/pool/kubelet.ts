/** A pool's `kubelet`, beyond its reservations. */
import type * as z from "zod";
import * as field from "../../base/checks/fields";
import type { Report } from "../../base/checks/problems";
import { checkShape } from "../../base/checks/shape";
import { type Data, dig, digList, digText, isData, withoutUndefined } from "../../base/values/data";
import { parseDuration } from "../../base/values/duration";
import { minorsAhead } from "../../base/values/version";
import type { Cluster } from "../cluster/cluster";
import { checkKubeletGates, type FeatureGates } from "../control-plane/gates";
import { firstMinors, kubeletFieldsSchema } from "./kubelet-fields";
import { nodePrefix, podsPerNode } from "./pod-range";
import { reservationsSchema } from "./reservations";

export const kubeletSchema = reservationsSchema.extend({
  maxPods: field.count(1).optional().describe(`The most pods on a worker, up to ${podsPerNode}. By default 110.`),
  extraConfig: field.freeform().default({}).describe("Other fields of the kubelet's KubeletConfiguration."),
});

/** The kubelet's default. Spelling it out changes no template. */
const usualMaxPods = 110;

/** The soft thresholds that every worker has, each with its grace period. */
const gracedSignals = ["memory.available", "nodefs.available", "imagefs.available"];

/** The rules between fields that are easy to break, because the other field is a default. */
function checkBetweenFields(config: Data, report: Report): void {
  const refuse = (path: string[], message: string) => report.at(...path).error("kubelet-config", message);
  const either = (key: string, other: string) => [key in config ? key : other];

  const [high, low] = ["imageGCHighThresholdPercent", "imageGCLowThresholdPercent"] as const;
  const [most, least] = [Number(config[high] ?? 85), Number(config[low] ?? 80)];
  if (least >= most) {
    refuse(either(high, low), `${low} is ${least} and ${high} is ${most}, so no kubelet starts. Make the first lower.`);
  }

  // The defaults are Talos's.
  const [whole, critical] = ["shutdownGracePeriod", "shutdownGracePeriodCriticalPods"] as const;
  const [all, last] = [digText(config, whole) ?? "30s", digText(config, critical) ?? "10s"];
  const secondsOf = (text: string) => (text === "0" ? 0 : (parseDuration(text) ?? NaN));
  if (secondsOf(last) > secondsOf(all)) {
    refuse(either(whole, critical), `${critical} is ${last}, which must fit in the ${all} of ${whole}. Change one.`);
  } else if (config.shutdownGracePeriodByPodPriority && secondsOf(all) > 0) {
    refuse(
      ["shutdownGracePeriodByPodPriority"],
      `This cannot be combined with ${whole}. Set that and ${critical} to 0s.`,
    );
  }

  if (config.serializeImagePulls === true && Number(config.maxParallelImagePulls ?? 1) > 1) {
    refuse(["maxParallelImagePulls"], "This cannot be above 1 with serializeImagePulls: true. Remove one of them.");
  }
  if (digList(config, "logging", "vmodule").length > 0 && digText(config, "logging", "format") !== "text") {
    refuse(["logging", "vmodule"], "This needs logs as text, and Talos's default is json. Set logging.format: text.");
  }
  if (config.memoryManagerPolicy === "Static" && digList(config, "reservedMemory").length === 0) {
    refuse(
      ["memoryManagerPolicy"],
      "With Static, no kubelet starts unless reservedMemory adds up to the two memory reservations and the hard " +
        "eviction threshold. Add reservedMemory.",
    );
  }
  for (const signal of Object.keys(config.evictionSoft ?? {})) {
    if (gracedSignals.includes(signal) || dig(config, "evictionSoftGracePeriod", signal)) continue;
    refuse(["evictionSoft", signal], "A soft threshold needs a grace period. Add one under evictionSoftGracePeriod.");
  }
}

/**
 * The fields that a pool adds to its kubelet's config.
 * @param version The kubelet's.
 */
export function resolveKubeletConfig(
  settings: z.output<typeof kubeletSchema>,
  cluster: Cluster,
  version: string,
  report: Report,
): Data {
  const { maxPods = usualMaxPods, extraConfig } = settings;
  if (maxPods > podsPerNode) {
    report
      .at("maxPods")
      .error(
        "max-pods",
        `${maxPods} is more pods than a Node's /${nodePrefix} has addresses for. Give at most ${podsPerNode}, and use more workers.`,
      );
  }
  const own = maxPods === usualMaxPods ? {} : { maxPods };
  if (Object.keys(extraConfig).length === 0) return own;

  const at = report.at("extraConfig");
  const checked = withoutUndefined<Data>(checkShape(kubeletFieldsSchema, extraConfig, at) ?? {});
  const config = Object.fromEntries(
    Object.entries(checked).filter(([, value]) => !isData(value) || Object.keys(value).length > 0),
  );
  for (const [name, first] of Object.entries(firstMinors)) {
    if (!(name in config) || minorsAhead(version, first) >= 0) continue;
    at.at(name).error("kubelet-config", `Kubelet ${version} has no such field. Remove it, or use ${first} or later.`);
  }
  checkBetweenFields(config, at);
  checkKubeletGates((config.featureGates ?? {}) as FeatureGates, cluster, version, at.at("featureGates"));
  return { ...config, ...own };
}
