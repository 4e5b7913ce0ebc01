/**
 * Where each hazard's offending value shows in a tenant's objects. Comparing an object with what state holds of it tells
 * whether a run brings the value in, so this works alike on the state of every release, and needs no record of its own.
 */
import { isDeepStrictEqual } from "node:util";
import { Report } from "../base/checks/problems";
import type { HazardRule } from "../base/checks/rules";
import type { KindName, Named } from "../base/kubernetes/kinds";
import type { Manifest } from "../base/kubernetes/manifest";
import { keys } from "../base/kubernetes/names";
import { canonicalJson } from "../base/values/canonical";
import { dig } from "../base/values/data";
import { parseQuantity } from "../base/values/quantity";
import { builtFromOf } from "../live/objects";
import { hostInstallers } from "../model/addons/overrides";
import { limitsServiceRange } from "../model/control-plane/api-server-limits";
import { awakeBoundsOf } from "../model/cluster/hibernation";
import { checkFlags } from "../model/control-plane/flags/check";
import { builtInInstanceTypes } from "../model/platform/instance-types";
import { isPlainTo } from "../model/platform/mirror-checks";
import { isNvidiaDevice, isNvidiaModule } from "../model/pool/gpus";
import { peakNodes } from "../model/pool/pod-range";

type Of<Name extends KindName> = Manifest<Named<Name>>;

/** @param before Absent for an object that is new. */
export type Brings<T = Manifest> = (before: T | undefined, after: T, offending: unknown) => boolean;

type Evidence = { readonly [Name in KindName]?: Brings<Of<Name>> };

/** The object brings the hazard if this part of it changes. */
const changes =
  <T = Manifest>(read: (object: T, offending: unknown) => unknown): Brings<T> =>
  (before, after, offending) =>
    !isDeepStrictEqual(before && read(before, offending), read(after, offending));

/** The object brings the hazard if it comes to hold the offending value. */
const gains =
  <T>(read: (object: T) => readonly unknown[]): Brings<T> =>
  (before, after, offending) =>
    read(after).includes(offending) && !(before && read(before).includes(offending));

/** Every single value in an object, as text. */
const textsIn = (value: unknown): string[] =>
  typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [String(value)];

function holds(object: Manifest, offending: string): boolean {
  const texts = textsIn([object, builtFromOf(object)]);
  const number = parseQuantity(offending);
  return texts.some((text) => (number ? parseQuantity(text)?.eq(number) : text.includes(offending)));
}

/** A new object can hold the same number by chance, so only an old one gives evidence of a number. */
const comesToHold: Brings = (before, after, offending) => {
  const text = String(offending);
  return (before ? !holds(before, text) : !parseQuantity(text)) && holds(after, text);
};

/** For a rule about how a value is written, which can be about any field. */
const anywhere: Evidence = {
  Cluster: comesToHold,
  KamajiControlPlane: comesToHold,
  MachineDeployment: comesToHold,
  HelmRelease: comesToHold,
  Ingress: comesToHold,
};

const builtFrom = (...inputs: string[]) => changes((pool) => inputs.map((input) => builtFromOf(pool)[input]));

const workerMemory = (pool: Manifest) =>
  dig(JSON.parse(pool.metadata.annotations?.[keys.workerSize] ?? "{}"), "memory");

/** The record of a pool's inputs has only a hash of its patches, so any edit of them brings a hazard that they cause. */
const patchesBehind = (pool: Manifest, offending: unknown, others?: RegExp) =>
  dig(offending, "isPatched") &&
  Object.entries(builtFromOf(pool)).filter(([input]) => input.endsWith("talos.patches") || others?.test(input));

const gpuSetup = changes((pool, offending) => {
  const { gpus = "", kernelModules = "", instanceType = "", "talos.schematicID": schematicID } = builtFromOf(pool);
  return {
    schematicID,
    hasCard: gpus.split(", ").some(isNvidiaDevice) || builtInInstanceTypes.get(instanceType)?.hasGpu === true,
    loads: kernelModules.split(/[, ]/).some(isNvidiaModule),
    patches: patchesBehind(pool, offending),
  };
});

const isGpuOperator = ({ spec }: Of<"HelmRelease">) =>
  [spec?.releaseName, spec?.chart?.spec.chart].includes("gpu-operator");

function peakOf(pool: Of<"MachineDeployment"> | undefined): number {
  const strategy =
    pool?.apiVersion === "cluster.x-k8s.io/v1beta1" ? pool.spec?.strategy : pool?.spec?.rollout?.strategy;
  const maxSurge = strategy?.rollingUpdate?.maxSurge;
  const most = awakeBoundsOf(pool)?.maxReplicas ?? Number(pool?.metadata.annotations?.[keys.maxSize] ?? 0);
  return peakNodes(most, maxSurge ?? 0);
}

const versionOf = (plane: Of<"KamajiControlPlane">) => plane.spec?.version ?? "";
const argumentsOf = (plane: Of<"KamajiControlPlane">) => plane.spec?.apiServer?.extraArgs ?? [];

/** The control plane brings a fault of its flags unless it had the same one, on the same minor. */
const flagFault: Evidence = {
  KamajiControlPlane(before, _, offending) {
    const report = new Report();
    if (before) checkFlags(argumentsOf(before), argumentsOf(before).length, versionOf(before), report);
    return !report.findings.some((finding) => isDeepStrictEqual(finding.offending, offending));
  },
};

function hasPlainMirrorWithTls(pool: Manifest | undefined, offending: unknown): boolean {
  const { registry, host } = offending as { registry: string; host: string };
  const inputs = pool ? builtFromOf(pool) : {};
  const endpoints = inputs[`registries.mirrors.${registry}`]?.split(" ") ?? [];
  return `registries.config.${host}.tls` in inputs && endpoints.some((url) => isPlainTo(url, host));
}

const patchedMirrors = changes((pool, offending) => patchesBehind(pool, offending, /^registries\./));

/** A rule that is not here is refused only for a tenant or a pool that is new. */
export const evidence: Partial<Record<HazardRule, Evidence>> = {
  "worker-disk": { MachineDeployment: builtFrom("diskSize", "proxmox.templateTags") },
  "worker-memory": { MachineDeployment: changes(workerMemory) },
  "gpu-driver-missing": { MachineDeployment: gpuSetup },
  "gpu-missing": { MachineDeployment: gpuSetup },
  "gpu-operator-driver": {
    HelmRelease: gains((release) => (isGpuOperator(release) ? hostInstallers(release.spec?.values) : [])),
  },
  // The range cannot change on a tenant that runs, so a step towards fitting it is let through.
  "pod-range": {
    Cluster: changes((cluster) => cluster.spec?.clusterNetwork?.pods),
    MachineDeployment: (before, after) => peakOf(after) > peakOf(before),
  },
  "service-range": {
    Cluster: changes((cluster) => cluster.spec?.clusterNetwork?.services),
    KamajiControlPlane: changes((plane) => limitsServiceRange(versionOf(plane), argumentsOf(plane))),
  },
  "name-collision": {
    KamajiControlPlane: changes((plane) => plane.spec?.network?.ingress?.hostname),
    Ingress: gains((ingress) => (ingress.spec?.rules ?? []).map(({ host }) => host)),
  },
  spread: {
    MachineDeployment: changes(
      (pool, constraint) =>
        builtFromOf(pool)["platform.topologySpreadConstraints"]?.includes(canonicalJson(constraint)) || undefined,
    ),
  },
  "volume-path": {
    KamajiControlPlane: changes(
      (plane, path) =>
        textsIn([plane.spec?.apiServer?.extraVolumeMounts, plane.spec?.deployment?.extraVolumes]).filter(
          (text) => text === path,
        ).length,
    ),
  },
  "apiserver-flag": flagFault,
  "feature-gate": flagFault,
  "mirror-tls": {
    MachineDeployment: (before, after, offending) =>
      dig(offending, "isPatched")
        ? patchedMirrors(before, after, offending)
        : hasPlainMirrorWithTls(after, offending) && !hasPlainMirrorWithTls(before, offending),
  },
  "leading-zero": anywhere,
  "broken-character": anywhere,
  "host-form": anywhere,
  "kubernetes-name": anywhere,
  "quantity-range": anywhere,
};
