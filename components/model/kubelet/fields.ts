/**
 * The fields of the kubelet's KubeletConfiguration that a pool may set, as of Kubernetes v1.35. Talos reads them only
 * at boot, and starts no kubelet if one is unknown or has the wrong type. `talosctl validate` does not look.
 */
import * as z from "zod";
import * as field from "../../base/checks/fields";
import { show } from "../../base/checks/problems";
import { refusedKeys } from "../../base/checks/shape";
import { formatDuration, parseDuration } from "../../base/values/duration";

const goDuration = field.matching(
  /^(0|(\d{1,9}(\.\d{1,9})?(ns|us|ms|s|m|h)){1,6})$/,
  "a duration. Write a number and its unit, like 100ms, 90s or 168h",
);

const durationBy = (rule: field.TextRule) =>
  field.text(rule).overwrite((given) => {
    const whole = parseDuration(given);
    return whole === undefined ? given : formatDuration(whole);
  });

const duration = durationBy(goDuration);

const nanosecondsIn: Readonly<Record<string, number>> = { ns: 1, us: 1e3, ms: 1e6, s: 1e9, m: 60e9, h: 3600e9 };

const nanoseconds = (given: string) =>
  [...given.matchAll(/([\d.]+)([a-z]+)/g)].reduce((sum, [, n, unit]) => sum + Number(n) * nanosecondsIn[unit!]!, 0);

function durationWithin(least: string, most?: string) {
  const remedy = most ? `Give from ${least} to ${most}` : `Give at least ${least}`;
  const fits = (length: number) => length >= nanoseconds(least) && (!most || length <= nanoseconds(most));
  return durationBy(
    (given) =>
      goDuration(given) ?? (fits(nanoseconds(given)) ? undefined : `No kubelet starts with ${show(given)}. ${remedy}.`),
  ).optional();
}

const text = z.string();
const count = z
  .int()
  .min(0)
  .max(2 ** 31 - 1);
const mapOf = (value: z.ZodType) => z.record(z.string(), value);

const amount = field.text(
  field.matching(/^\d+(\.\d+)?([KMGTP]i|[kMGTP%])?$/, "an amount. Write it like 1000, 500Mi or 10%"),
);

const each = (schema: z.ZodType, names: string) =>
  Object.fromEntries(
    names
      .trim()
      .split(/\s+/)
      .map((name) => [name, schema.optional()]),
  );

/** @param refused What to say of each key that is known, but cannot be set. */
const section = (fields: z.ZodRawShape, refused: Record<string, string> = {}) =>
  z.strictObject(fields).register(refusedKeys, refused).optional();

const ownKey = (key: string) => `The pool's own key sets this, and tells the autoscaler. Use ${key}.`;

const reserved = (prefix: string) =>
  section(each(amount, "ephemeral-storage pid"), {
    cpu: ownKey(`kubelet.${prefix}Cpu`),
    memory: ownKey(`kubelet.${prefix}Memory`),
  });

const diskSignals = "nodefs.available nodefs.inodesFree imagefs.available imagefs.inodesFree pid.available";
const signals = `memory.available ${diskSignals}`;

const thresholds = (key: string) =>
  section(each(amount, diskSignals), { "memory.available": ownKey(`kubelet.${key}`) });

const choice = (...values: [string, ...string[]]) => z.enum(values).optional();

export const talosProtects = `apiVersion authentication authorization cgroupRoot kind kubeletCgroups port protectKernelDefaults
  resolvConf rotateCertificates seccompDefault staticPodPath systemCgroups`;

const enforcements = [
  ...["pods", "none", "system-reserved", "system-reserved-compressible"],
  ...["kube-reserved", "kube-reserved-compressible"],
];

const saying = (message: string, names: string) =>
  Object.fromEntries(names.split(/\s+/).map((name) => [name, message]));

const refused = {
  ...saying("Talos sets this field, and refuses a config that has it. Remove it.", talosProtects),
  ...saying(
    "Talos decides this, so the value would have no effect. Remove it.",
    "containerRuntimeEndpoint staticPodURL staticPodURLHeader",
  ),
  ...saying("Each worker needs a value of its own here, which it is given. Remove it.", "podCIDR providerID"),
  ...saying("A worker must register and keep running, or it is replaced. Remove this.", "registerNode runOnce"),
  clusterDomain: "This must be the domain that the tenant's DNS serves, which it already is. Remove it.",
  maxPods: ownKey("kubelet.maxPods"),
  registerWithTaints: ownKey("taints"),
};

export const kubeletFieldsSchema = z
  .strictObject({
    ...each(
      z.boolean(),
      `cgroupsPerQOS cpuCFSQuota enableContentionProfiling enableControllerAttachDetach enableDebugFlagsHandler
      enableDebuggingHandlers enableProfilingHandler enableServer enableSystemLogHandler enableSystemLogQuery
      failCgroupV1 failSwapOn kernelMemcgNotification localStorageCapacityIsolation makeIPTablesUtilChains
      mergeDefaultEvictionSettings serializeImagePulls serverTLSBootstrap singleProcessOOMKill`,
    ),
    ...each(
      count,
      `eventBurst eventRecordQPS kubeAPIBurst kubeAPIQPS
      maxOpenFiles nodeLeaseDurationSeconds podsPerCore registryBurst registryPullQPS`,
    ),
    ...each(count.max(65535), "healthzPort readOnlyPort"),
    ...each(count.max(31), "iptablesDropBit iptablesMasqueradeBit"),
    ...each(count.max(100), "imageGCHighThresholdPercent imageGCLowThresholdPercent"),
    ...each(
      z
        .int()
        .min(-1)
        .max(2 ** 31 - 1),
      "evictionMaxPodGracePeriod nodeStatusMaxImages podPidsLimit",
    ),
    containerLogMaxFiles: count.min(2).optional(),
    ...each(count.min(1), "containerLogMaxWorkers maxParallelImagePulls"),
    oomScoreAdj: z.int().min(-1000).max(1000).optional(),
    memoryThrottlingFactor: z.number().gt(0).max(1).optional(),
    ...each(
      duration,
      `cpuManagerReconcilePeriod evictionPressureTransitionPeriod
      fileCheckFrequency httpCheckFrequency imageMaximumGCAge imageMinimumGCAge nodeStatusReportFrequency
      nodeStatusUpdateFrequency runtimeRequestTimeout shutdownGracePeriod shutdownGracePeriodCriticalPods
      streamingConnectionIdleTimeout syncFrequency volumeStatsAggPeriod`,
    ),
    containerLogMonitorInterval: durationWithin("3s"),
    cpuCFSQuotaPeriod: durationWithin("1ms", "1s"),
    ...each(
      text,
      `address cgroupDriver contentType healthzBindAddress imageServiceEndpoint
      kubeReservedCgroup podLogsDir reservedSystemCPUs showHiddenMetricsForVersion systemReservedCgroup tlsCertFile
      tlsPrivateKeyFile volumePluginDir`,
    ),
    containerLogMaxSize: field.text(field.bytes).optional(),
    configMapAndSecretChangeDetectionStrategy: choice("Get", "Cache", "Watch"),
    cpuManagerPolicy: choice("none", "static"),
    hairpinMode: choice("promiscuous-bridge", "hairpin-veth", "none"),
    imagePullCredentialsVerificationPolicy: choice(
      "NeverVerify",
      "NeverVerifyPreloadedImages",
      "NeverVerifyAllowlistedImages",
      "AlwaysVerify",
    ),
    memoryManagerPolicy: choice("None", "Static"),
    tlsMinVersion: choice("VersionTLS10", "VersionTLS11", "VersionTLS12", "VersionTLS13"),
    topologyManagerPolicy: choice("none", "best-effort", "restricted", "single-numa-node"),
    topologyManagerScope: choice("container", "pod"),
    ...each(z.array(text), "allowedUnsafeSysctls preloadedImagesVerificationAllowlist tlsCipherSuites"),
    enforceNodeAllocatable: z.array(z.enum(enforcements)).optional(),
    clusterDNS: z.array(field.text(field.ipAddress)).optional(),
    ...each(mapOf(text), "cpuManagerPolicyOptions qosReserved topologyManagerPolicyOptions"),
    featureGates: mapOf(z.boolean()).optional(),
    systemReserved: reserved("systemReserved"),
    kubeReserved: reserved("kubeReserved"),
    evictionHard: thresholds("evictionHardMemory"),
    evictionSoft: thresholds("evictionSoftMemory"),
    evictionSoftGracePeriod: section(each(duration, signals)),
    evictionMinimumReclaim: section(each(amount, signals)),
    crashLoopBackOff: section({ maxContainerRestartPeriod: durationWithin("1s", "5m") }),
    logging: section({
      format: choice("json", "text"),
      flushFrequency: duration.optional(),
      verbosity: count.optional(),
      vmodule: z.array(z.strictObject({ filePattern: text, verbosity: count })).optional(),
      options: field.freeform().optional(),
    }),
    memorySwap: section({ swapBehavior: choice("NoSwap", "LimitedSwap") }),
    reservedMemory: z.array(z.strictObject({ numaNode: count, limits: mapOf(amount) })).optional(),
    shutdownGracePeriodByPodPriority: z
      .array(z.strictObject({ priority: z.int(), shutdownGracePeriodSeconds: count }))
      .optional(),
    tracing: section({ endpoint: text.optional(), samplingRatePerMillion: count.max(1_000_000).optional() }),
    userNamespaces: section({ idsPerPod: z.int().min(65536).optional() }),
  })
  .register(refusedKeys, refused);

/** The first minor of each field that the oldest offered kubelet lacks. */
export const firstMinors: Readonly<Record<string, string>> = {
  ...saying("v1.32", "crashLoopBackOff singleProcessOOMKill"),
  ...saying(
    "v1.33",
    "imagePullCredentialsVerificationPolicy mergeDefaultEvictionSettings preloadedImagesVerificationAllowlist userNamespaces",
  ),
};
