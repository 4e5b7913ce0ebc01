import { installerImage } from "../talos/flavour";
import { type Report, show } from "../../base/checks/problems";
import { redirectImage } from "../platform/air-gap";
import type { HealthCheck } from "../platform/cluster-api";
import { checkMirrors, type Registries } from "../platform/registries";
import { resolveVersion, skewProblem, talosWindowProblem, unknownTalosWarning } from "../platform/versions";
import { checkPoolSubstrate, substrateOf } from "../substrate";
import type { Machine, PoolInput } from "../substrate/substrate";
import { repeats } from "../../base/values/data";
import { seconds } from "../../base/values/duration";
import { deploymentName, maxLabelLength } from "../../base/kubernetes/names";
import { minorOf } from "../../base/values/version";
import { type Reservations, resolveReservations } from "./reservations";
import type { PoolSettings, Stamp } from "./schema";
import { resolveTalos } from "../talos/resolve";

type KernelModule = NonNullable<PoolSettings["kernelModules"]>[number];

/** A pool with every default filled in. Its manifests follow from this alone. */
export interface Pool extends PoolInput {
  /** The exact patch of the kubelet. */
  readonly version: string;
  readonly machine: Machine;
  readonly reservations: Reservations;
  readonly kubeletImage: string;
  readonly installerImage: string;
  /** The same two where they are published, which differs behind an air gap. */
  readonly originImages: { readonly kubelet: string; readonly installer: string };
  readonly registries: Registries;
  readonly kernelModules: readonly KernelModule[];
  readonly health: HealthCheck;
  readonly provisionSeconds: number;
  readonly maxSurge: number | string;
}

/** An extension ships these but does not load them. With NVLink on, CUDA waits for a switch that a VM lacks. */
const nvidiaModules: KernelModule[] = [
  { name: "nvidia", parameters: ["NVreg_NvLinkDisable=1"] },
  { name: "nvidia_uvm" },
  { name: "nvidia_drm" },
  { name: "nvidia_modeset" },
];

/** Cluster API wants a percentage as text and a count as a number. */
const countOrPercent = (value: string | number) =>
  String(value).endsWith("%") ? `${parseInt(String(value), 10)}%` : Number(value);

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
  checkMirrors(settings.talos.registryMirrors, report.at("talos", "registryMirrors"));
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
  checkPoolSubstrate(input, report);
  const machine = substrateOf(cluster).resolveMachine(input, stamp, report);
  const talos = resolveTalos(settings, cluster, stamp);
  const version = resolveKubelet(input, machine.flavour.version, report);
  const shared = { maxNodeProvisionTime: cluster.maxNodeProvisionTime, ...cluster.nodeHealthCheck };
  const health = (key: keyof typeof shared) => String(settings[key] || shared[key]);
  const { airGap } = cluster.platform;
  const originImages = {
    kubelet: `ghcr.io/siderolabs/kubelet:${version}`,
    installer: installerImage(talos.installerRepository, machine.flavour),
  };
  const hasNvidia = settings.gpus.some(({ name }) => name.startsWith("nvidia.com/"));
  return {
    name: input.name,
    settings,
    cluster,
    catalog: input.catalog,
    version,
    machine,
    reservations: resolveReservations(settings.kubelet, machine.size, report.at("kubelet")),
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
    maxSurge: countOrPercent(settings.maxSurge || settings.maxReplicas),
  };
}
