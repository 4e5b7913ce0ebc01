/** The ways in which fields that are each valid keep a kubelet from starting, most often because the other is a default. */
import type { Path } from "../../base/checks/problems";
import { type Data, dig, digList, digText, isData, unlessEmpty } from "../../base/values/data";
import { parseDuration } from "../../base/values/duration";
import { minorsAhead } from "../../base/values/version";
import { parseGates } from "../control-plane/flags/syntax";
import { abilitiesOf } from "../control-plane/flags/table";
import { firstMinors } from "../kubelet/fields";

export interface Conflict {
  /** The fields that take part. The first one that a user has written takes the blame. */
  readonly paths: readonly Path[];
  readonly message: string;
}

const between = (keys: readonly string[], message: string): Conflict => ({ paths: keys.map((key) => [key]), message });

/** The soft thresholds that every worker has, each with its grace period. */
const gracedSignals = ["memory.available", "nodefs.available", "imagefs.available"];

const [whole, critical] = ["shutdownGracePeriod", "shutdownGracePeriodCriticalPods"];

/** What Talos gives a kubelet unless its config says otherwise. */
const talosDefaults = { [whole]: "30s", [critical]: "10s" };

const secondsOf = (text = "0") => (/^0s?$/.test(text) ? 0 : (parseDuration(text) ?? NaN));

/** The kubelet takes an empty list or map for a field that is not set. */
const isSet = (value: unknown) => Boolean(value && (typeof value !== "object" || unlessEmpty(value)));

function* betweenFields(config: Data): Generator<Conflict> {
  const [high, low] = ["imageGCHighThresholdPercent", "imageGCLowThresholdPercent"];
  const [most, least] = [Number(config[high] ?? 85), Number(config[low] ?? 80)];
  if (least >= most)
    yield between(
      [high, low],
      `${low} is ${least} and ${high} is ${most}, so no kubelet starts. Make the first lower.`,
    );

  const [all, last] = [digText(config, whole), digText(config, critical)];
  const byPriority = "shutdownGracePeriodByPodPriority";
  if (secondsOf(last) > secondsOf(all))
    yield between([whole, critical], `${critical} is ${last}, which must fit in the ${all} of ${whole}. Change one.`);
  else if (isSet(config[byPriority]) && secondsOf(all) > 0)
    yield between(
      [byPriority, whole],
      `${byPriority} cannot be combined with ${whole}. Set that and ${critical} to 0s.`,
    );

  if (config.serializeImagePulls === true && Number(config.maxParallelImagePulls ?? 1) > 1) {
    const message = "maxParallelImagePulls cannot be above 1 with serializeImagePulls: true. Remove one of them.";
    yield between(["maxParallelImagePulls", "serializeImagePulls"], message);
  }
  if (digList(config, "logging", "vmodule").length > 0 && digText(config, "logging", "format") !== "text") {
    const message = "This needs logs as text, and Talos's default is json. Set logging.format: text.";
    yield { paths: [["logging", "vmodule"]], message };
  }
  if (config.memoryManagerPolicy === "Static" && digList(config, "reservedMemory").length === 0) {
    yield between(
      ["memoryManagerPolicy"],
      "With Static, no kubelet starts unless reservedMemory adds up to the two memory reservations and the hard " +
        "eviction threshold. Add reservedMemory.",
    );
  }
  for (const part of ["system", "kube"]) {
    const isEnforced = digList(config, "enforceNodeAllocatable").some((it) => String(it).startsWith(`${part}-`));
    if (!isEnforced || config[`${part}ReservedCgroup`]) continue;
    const message = `To enforce ${part}-reserved, the kubelet needs ${part}ReservedCgroup. Add that, or remove this item.`;
    yield between(["enforceNodeAllocatable"], message);
  }
  for (const signal of isData(config.evictionSoft) ? Object.keys(config.evictionSoft) : []) {
    if (gracedSignals.includes(signal) || dig(config, "evictionSoftGracePeriod", signal)) continue;
    const message = "A soft threshold needs a grace period. Add one under evictionSoftGracePeriod.";
    yield { paths: [["evictionSoft", signal]], message };
  }
}

/** The gate that each field needs, and the value at which it needs none. */
const gatedFields: Readonly<Record<string, readonly [gate: string, idle?: string]>> = {
  [whole]: ["GracefulNodeShutdown", "0s"],
  shutdownGracePeriodByPodPriority: ["GracefulNodeShutdownBasedOnPodPriority"],
  cpuCFSQuotaPeriod: ["CustomCPUCFSQuotaPeriod", "100ms"],
  crashLoopBackOff: ["KubeletCrashLoopBackOffMax"],
  enableSystemLogQuery: ["NodeLogQuery"],
  imageMaximumGCAge: ["ImageMaximumGCAge", "0s"],
  imagePullCredentialsVerificationPolicy: ["KubeletEnsureSecretPulledImages"],
  preloadedImagesVerificationAllowlist: ["KubeletEnsureSecretPulledImages"],
  memorySwap: ["NodeSwap"],
  serverTLSBootstrap: ["RotateKubeletServerCertificate"],
  tracing: ["KubeletTracing"],
};

/** False where that is not certain. Each gate above that is on by default, and not locked, is in beta. */
function isOff(gate: string, gates: unknown, version: string): boolean {
  const usual = abilitiesOf(version)?.gates.get(gate);
  if (!usual || usual.isLocked) return false;
  if (dig(gates, gate) !== undefined) return dig(gates, gate) === false;
  return usual.isOn ? dig(gates, "AllBeta") === false : !dig(gates, "AllAlpha") && !dig(gates, "AllBeta");
}

function* withVersion(config: Data, version: string): Generator<Conflict> {
  for (const [name, first] of Object.entries(firstMinors)) {
    if (name in config && minorsAhead(version, first) < 0)
      yield between([name], `Kubelet ${version} has no such field. Remove it, or use ${first} or later.`);
  }
  for (const [name, [gate, idle]] of Object.entries(gatedFields)) {
    const value = config[name] === "0" ? "0s" : config[name];
    if (!isSet(value) || value === idle || !isOff(gate, config.featureGates, version)) continue;
    const other =
      name === whole ? `set ${whole} and ${critical}, which Talos sets by default, to 0s` : "remove the field";
    yield {
      paths: [[name], ["featureGates", gate], ["featureGates", "AllBeta"]],
      message: `Kubelet ${version} does not start with ${name} while the feature gate ${gate} is off. Turn the gate on, or ${other}.`,
    };
  }
}

/** @param config Fields of the kubelet's config, of any shape, with every feature gate that it is given. */
export function kubeletConflicts(config: Data, version: string): Conflict[] {
  const all = { ...talosDefaults, ...config };
  return [...betweenFields(all), ...withVersion(all, version)];
}

/** @param main A machine config's main document. The gates in the kubelet's flag win over those in its config. */
export function patchedConflicts(main: object | undefined, version: string): Conflict[] {
  const [config, flag] = [["extraConfig"], ["extraArgs", "feature-gates"]].map((path) =>
    dig(main, "machine", "kubelet", ...path),
  );
  if (!isData(config)) return [];
  const flagged = parseGates([flag].flat().join(",")).map(({ name, isOn }) => [name, isOn] as const);
  const featureGates = { ...(isData(config.featureGates) && config.featureGates), ...Object.fromEntries(flagged) };
  return kubeletConflicts({ ...config, featureGates }, version);
}
