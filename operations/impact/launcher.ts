/** The pod in which KubeVirt v1.8 runs a worker's VM, which is what a quota and the scheduler count. */
import type { Affinity } from "kubernetes-types/core/v1";
import type {
  InstanceSpec,
  KubeVirt,
  VirtualMachineClusterInstancetype,
} from "../../components/base/kubernetes/groups/kubevirt";
import { amountsOf, numberOf, positive, sum } from "./amounts";
import type { Amounts, Placement } from "./model";

export interface PodSize extends Placement {
  readonly requests: Amounts;
  readonly limits: Amounts;
}

export interface LauncherSettings {
  readonly configuration?: NonNullable<KubeVirt["spec"]>["configuration"];
  /** For a KubeVirt that states none. */
  readonly cpuRatio?: number;
  /** The labels of the VM's namespace. */
  readonly labels?: Readonly<Record<string, string>>;
}

type InstanceType = VirtualMachineClusterInstancetype["spec"];

const MiB = 2 ** 20;
/** KubeVirt's five processes, one I/O thread and the video memory. */
const fixedOverhead = (220 + 8 + 32) * MiB;
const ownStorage = 50e6;
const consoleLog = { requests: { cpu: 0.005, memory: 35e6 }, limits: { cpu: 0.015, memory: 60e6 } };

export function placementOf(spec: Omit<Placement, "terms"> & { readonly affinity?: Affinity }): Placement {
  const required = spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution;
  return {
    nodeSelector: spec.nodeSelector,
    terms: required?.nodeSelectorTerms.map((term) => [...(term.matchExpressions ?? []), ...(term.matchFields ?? [])]),
    tolerations: spec.tolerations,
  };
}

/** Undefined if nothing gives the VM a size. */
export function launcherOf(
  vm: InstanceSpec & Parameters<typeof placementOf>[0],
  type: InstanceType,
  { configuration = {}, cpuRatio = 10, labels }: LauncherSettings,
): PodSize | undefined {
  const { cpu, memory, devices, resources } = vm.domain;
  const [asked, capped] = [amountsOf({ ...resources?.requests }), amountsOf({ ...resources?.limits })];
  const guest = numberOf(type?.memory.guest ?? memory?.guest) ?? asked.memory;
  if (guest === undefined) return undefined;
  const cores = type?.cpu.guest ?? (cpu?.cores ?? 1) * (cpu?.sockets ?? 1) * (cpu?.threads ?? 1);
  const passedThrough = [...(devices.gpus ?? []), ...(type?.gpus ?? []), ...(type?.hostDevices ?? [])];
  const isPinned = type?.cpu.dedicatedCPUPlacement === true;
  const { cpuAllocationRatio = cpuRatio, memoryOvercommit = 100 } = configuration.developerConfiguration ?? {};

  const overcommit = type?.memory.overcommitPercent;
  const stated = overcommit ? guest * (1 - overcommit / 100) : asked.memory;
  const overhead =
    Number(configuration.additionalGuestMemoryOverheadRatio || 1) *
    (fixedOverhead +
      cores * 8 * MiB +
      // KubeVirt sizes the page tables by the VM's own request, and most VMs have none.
      (stated ?? 0) / 512 +
      (vm.architecture === "arm64" ? 128 * MiB : 0) +
      (passedThrough.length > 0 ? 1024 * MiB : 0) +
      (isPinned ? 100 * MiB : 0));
  const ofGuest = stated ?? (guest * 100) / memoryOvercommit;
  const pageSize = type?.memory.hugepages?.pageSize;
  const request = Math.ceil(overhead + (pageSize ? 0 : ofGuest));
  const exclusive = sum([
    pageSize ? { [`hugepages-${pageSize}`]: Math.ceil(ofGuest) } : {},
    ...passedThrough.map(({ deviceName }) => (deviceName ? { [deviceName]: 1 } : {})),
  ]);

  // Under a quota on limits, KubeVirt gives the pod those that the VM lacks. Under no other do they count.
  const givenRatio = Number(labels?.["alpha.kubevirt.io/auto-memory-limits-ratio"]);
  const pinned = isPinned ? cores + (type.cpu.isolateEmulatorThread ? 1 : 0) : undefined;
  const storageOf = (amounts: Amounts) => ({ "ephemeral-storage": (amounts["ephemeral-storage"] ?? 0) + ownStorage });
  const requests = { cpu: pinned ?? asked.cpu ?? cores / cpuAllocationRatio, memory: request };
  const limits = {
    cpu: pinned ?? capped.cpu ?? cores,
    memory: isPinned ? request : Math.floor(request * (givenRatio >= 1 ? givenRatio : 2)),
  };
  const logs = devices.logSerialConsole ?? !configuration.virtualMachineOptions?.disableSerialConsoleLog;
  const log = (side: "requests" | "limits") => (logs ? consoleLog[isPinned ? "limits" : side] : {});

  const placement = placementOf(vm);
  return {
    requests: positive(sum([requests, storageOf(asked), exclusive, log("requests")])),
    limits: positive(sum([limits, storageOf(capped), log("limits")])),
    ...placement,
    nodeSelector: {
      "kubevirt.io/schedulable": "true",
      ...(vm.architecture && { "kubernetes.io/arch": vm.architecture }),
      ...type?.nodeSelector,
      ...placement.nodeSelector,
    },
  };
}
