import { type Report, show } from "../../base/checks/problems";
import type { Labels } from "../../base/kubernetes/common";
import { deploymentName, maxLabelLength } from "../../base/kubernetes/names";
import { type Data, repeats } from "../../base/values/data";
import { seconds } from "../../base/values/duration";
import { minorOf } from "../../base/values/version";
import type { Cluster } from "../cluster/cluster";
import { resolveSysctls } from "../kubelet/sysctls";
import { checkPatches } from "../patches/parse";
import { redirectImage } from "../platform/air-gap";
import type { HealthCheck } from "../platform/cluster-api";
import { checkMirrors, checkPatchedMirrors } from "../platform/mirror-checks";
import type { Registries } from "../platform/registries";
import type { Stamp } from "../platform/stamp";
import { resolveVersion, skewProblem, talosWindowProblem, unknownTalosWarning } from "../platform/versions";
import { checkPoolSubstrate, substrateOf } from "../substrate";
import type { SubstratePool } from "../substrate/inputs";
import type { Machine } from "../substrate/substrate";
import { checkAlias, ifInUse, type NamedImage } from "../talos/alias";
import { installerImage } from "../talos/flavour";
import { resolveTalos } from "../talos/resolve";
import { checkDrivers, isNvidiaDevice } from "./gpus";
import { checkKubeletConflicts, resolveKubeletConfig } from "./kubelet";
import { type NodeLabels, resolveLabels } from "./labels";
import { checkConfig } from "./machine-config";
import { type Reservations, resolveReservations } from "./reservations";
import { countOrPercent, resolveRollLimits, type RollLimits } from "./roll-limits";
import type { PoolSettings } from "./schema";
import { resolveTaints, type Taint } from "./taints";

type KernelModule = NonNullable<PoolSettings["kernelModules"]>[number];

/** A pool as it was written, with what surrounds it. */
export interface PoolInput extends SubstratePool {
  readonly settings: PoolSettings;
  readonly cluster: Cluster;
}

/** A pool with every default filled in. Its manifests follow from this alone. */
export interface Pool extends PoolInput {
  /** The exact patch of the kubelet. */
  readonly version: string;
  readonly machine: Machine;
  /** The catalog's entry that `talos.alias` picks. */
  readonly namedImage?: NamedImage;
  readonly labels: NodeLabels;
  readonly taints: readonly Taint[];
  readonly sysctls: Labels;
  readonly reservations: Reservations;
  /** `kubelet.extraConfig` and `kubelet.maxPods`, as fields of the kubelet's config. */
  readonly kubeletConfig: Data;
  readonly kubeletImage: string;
  readonly installerImage: string;
  /**
   * The kubelet and installer images at their public addresses. Behind an air gap, workers pull them from elsewhere.
   */
  readonly originImages: { readonly kubelet: string; readonly installer: string };
  readonly registries: Registries;
  readonly kernelModules: readonly KernelModule[];
  readonly health: HealthCheck;
  readonly provisionSeconds: number;
  readonly rollLimits: RollLimits;
}

/**
 * Talos's NVIDIA extension ships these modules but does not load them. NVLink is turned off, because CUDA would
 * otherwise wait for an NVSwitch that a VM lacks.
 */
const nvidiaModules: KernelModule[] = [
  { name: "nvidia", parameters: ["NVreg_NvLinkDisable=1"] },
  { name: "nvidia_uvm" },
  { name: "nvidia_drm" },
  { name: "nvidia_modeset" },
];

function checkOwnFields({ name, settings, cluster }: PoolInput, report: Report): void {
  const { minReplicas, maxReplicas, roles, kernelModules = [] } = settings;
  if (minReplicas > maxReplicas) {
    report
      .at("minReplicas")
      .error("replica-bounds", `${minReplicas} is above maxReplicas, ${maxReplicas}. Lower one or raise the other.`);
  }
  const fullName = deploymentName(cluster, name);
  if (fullName.length > maxLabelLength) {
    report.error(
      "name-too-long",
      `${show(fullName)} has ${fullName.length} characters and must fit a label of ${maxLabelLength}. Shorten the pool's name.`,
    );
  }
  for (const i of repeats(roles))
    report.at("roles", i).error("duplicate", `${show(roles[i])} is listed twice. Remove one.`);
  for (const i of repeats(kernelModules, (module) => module.name)) {
    report.at("kernelModules", i).error("duplicate", `${show(kernelModules[i]!.name)} is listed twice. Remove one.`);
  }
  checkMirrors(settings.talos.registryMirrors, cluster.platform.registries, report.at("talos", "registryMirrors"));
  checkPatches(settings.talos.patches, report.at("talos", "patches"));
}

function resolveKubelet({ settings, cluster }: PoolInput, talos: string, report: Report): string {
  const { versions } = cluster.platform;
  const version = settings.version ? resolveVersion(settings.version, versions, report.at("version")) : cluster.version;
  const offered = (candidate: string) => versions.has(minorOf(candidate));
  if (!offered(version)) return version;
  if (offered(cluster.version)) report.at("version").error("version-skew", skewProblem(version, cluster.version));
  report.error("talos-window", talosWindowProblem(talos, version));
  report.warn("talos-window", unknownTalosWarning(talos));
  return version;
}

/** What a pool is stamped with if it is created now. */
export function stampFor(pool: PoolInput, report: Report): Stamp {
  return pool.settings.stamp ?? substrateOf(pool.cluster).stamp(pool, report);
}

export function resolvePool(input: PoolInput, stamp: Stamp, report: Report): Pool {
  const { settings, cluster } = input;
  checkOwnFields(input, report);
  checkAlias(settings.talos, input.catalog, report);
  checkPoolSubstrate(input, report);
  const machine = substrateOf(cluster).resolveMachine(input, stamp, report);
  const talos = resolveTalos(settings, cluster, stamp, input.catalog);
  const version = resolveKubelet(input, machine.flavour.version, report);
  const shared = { maxNodeProvisionTime: cluster.maxNodeProvisionTime, ...cluster.nodeHealthCheck };
  const health = (key: keyof typeof shared) => String(settings[key] || shared[key]);
  const { airGap } = cluster.platform;
  const originImages = {
    kubelet: `ghcr.io/siderolabs/kubelet:${version}`,
    installer: installerImage(talos.installerRepository, machine.flavour),
  };
  const hasNvidia = settings.gpus.some(({ name }) => isNvidiaDevice(name));
  const pool: Pool = {
    name: input.name,
    settings,
    cluster,
    catalog: input.catalog,
    version,
    machine,
    namedImage: ifInUse(talos.image, machine.flavour),
    labels: resolveLabels(settings, machine, report),
    taints: resolveTaints(settings.taints, report.at("taints")),
    sysctls: resolveSysctls(settings.sysctls, report.at("sysctls")),
    reservations: resolveReservations(settings.kubelet, machine.size, report.at("kubelet")),
    kubeletConfig: resolveKubeletConfig(settings.kubelet, cluster, version, report.at("kubelet")),
    kubeletImage: redirectImage(airGap, originImages.kubelet),
    installerImage: redirectImage(airGap, originImages.installer),
    originImages,
    registries: talos.registries,
    kernelModules: settings.kernelModules ?? (hasNvidia ? nvidiaModules : []),
    health: {
      maxUnhealthy: countOrPercent(health("maxUnhealthy")),
      startupSeconds: seconds(health("nodeStartupTimeout")),
      readyUnknownSeconds: seconds(health("readyUnknownTimeout")),
      readyFalseSeconds: seconds(health("readyFalseTimeout")),
    },
    provisionSeconds: seconds(health("maxNodeProvisionTime")),
    rollLimits: resolveRollLimits(settings, report),
  };
  const patched = checkConfig(pool, report);
  checkKubeletConflicts(pool, patched, report.at("kubelet"));
  checkDrivers(pool, patched, report);
  if (patched) checkPatchedMirrors(patched, pool.registries, report.at("talos", "patches"));
  return pool;
}
