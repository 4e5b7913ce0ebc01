/** A pool's `kubelet`, beyond its reservations. */
import type * as z from "zod";
import * as field from "../../base/checks/fields";
import type { Report } from "../../base/checks/problems";
import { checkShape, refusedKeys } from "../../base/checks/shape";
import { type Data, dig, isData, unlessEmpty, withoutUndefined } from "../../base/values/data";
import type { Cluster } from "../cluster/cluster";
import { checkKubeletGates, type FeatureGates, kubeletGates } from "../control-plane/gates";
import { kubeletFieldsSchema } from "../kubelet/fields";
import { kubeletConflicts, patchedConflicts } from "./kubelet-conflicts";
import { maxPodsProblem, podsPerNode } from "./pod-range";
import { reservationsSchema } from "./reservations";

export const kubeletSchema = reservationsSchema
  .extend({
    maxPods: field
      .count(1)
      .optional()
      .describe(`How many pods a worker may run, up to ${podsPerNode}. By default 110.`),
    extraConfig: field
      .freeform()
      .default({})
      .describe(
        "Other fields of the kubelet's KubeletConfiguration, which are merged into those that talos-fleet sets.",
      ),
  })
  .register(refusedKeys, {
    extraArgs: "Give the flag's field under extraConfig, or the flag under machine.kubelet.extraArgs in talos.patches.",
  });

/** The kubelet's default. Spelling it out changes no template. */
const usualMaxPods = 110;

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
  report.at("maxPods").error("max-pods", maxPodsProblem(maxPods));
  const own = maxPods === usualMaxPods ? {} : { maxPods };
  const at = report.at("extraConfig");
  const checked = withoutUndefined<Data>(
    (unlessEmpty(extraConfig) && checkShape(kubeletFieldsSchema, extraConfig, at)) ?? {},
  );
  const config = Object.fromEntries(
    Object.entries(checked).filter(([, value]) => !isData(value) || Object.keys(value).length > 0),
  );
  checkKubeletGates((config.featureGates ?? {}) as FeatureGates, cluster, version, at.at("featureGates"));
  return { ...config, ...own };
}

/**
 * Refuses the conflicts among a pool's fields and its tenant's gates, but for those that a patch settles.
 * @param patched The pool's config, if it has patches.
 */
export function checkKubeletConflicts(
  { kubeletConfig: config, cluster, version }: { kubeletConfig: Data; cluster: Cluster; version: string },
  patched: readonly object[] | undefined,
  report: Report,
): void {
  const featureGates = { ...kubeletGates(cluster, version), ...(config.featureGates as FeatureGates | undefined) };
  for (const { paths, message } of kubeletConflicts({ ...config, featureGates }, version)) {
    if (patched && !patchedConflicts(patched[0], version).some((left) => left.message === message)) continue;
    const written = paths.find((path) => dig(config, ...path) !== undefined) ?? [];
    report.at("extraConfig", ...written).error("kubelet-config", message);
  }
}
