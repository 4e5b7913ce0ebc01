import type Big from "big.js";
import { nearest } from "../../../base/checks/nearest";
import { type Report, show } from "../../../base/checks/problems";
import { amount, type Quantity } from "../../../base/values/quantity";
import { instanceTypeGpu } from "../../platform/instance-types";
import type { Platform } from "../../platform/resolve";
import type { VmSettings } from "../inputs";
import type { Gpus, GuestSize } from "../substrate";
import { checkWorkerMemory } from "../worker-size";

export interface Sizing extends GuestSize {
  /** Set when KubeVirt sizes the VM. It rejects a VM that has an instance type and any CPU or memory of its own. */
  readonly instanceType?: string;
  readonly podCpuLimit?: Big;
  readonly podCpuRequest?: Big;
}

const given = (quantity?: Quantity) => (quantity === undefined || quantity === "" ? undefined : amount(quantity));

function resolveGuest(pool: VmSettings, platform: Platform, report: Report): Sizing {
  const cores = given(pool.resources.cpu);
  const memory = given(pool.resources.memory);
  const instanceType = pool.instanceType ?? "u1.medium";
  if (cores && !cores.mod(1).eq(0)) {
    report
      .at("resources", "cpu")
      .error(
        "whole-cores",
        `${show(pool.resources.cpu)} is not whole cores. Round it, and use podCpuRequest for a share.`,
      );
  }
  if (memory && (cores || !instanceType)) return { cores, memory };
  if (!instanceType) {
    report
      .at("instanceType")
      .error("unsized", "It is empty and resources.memory is not set, so the VM has no size. Set one of them.");
    return { cores };
  }

  if (cores || memory) {
    const [set, unset] = cores ? (["cpu", "memory"] as const) : (["memory", "cpu"] as const);
    report
      .at("resources")
      .error(
        "partial-resources",
        `Only ${set} is set, to ${show(pool.resources[set])}, and KubeVirt cannot combine it with the instance type ` +
          `${instanceType}. Set ${unset} too, or remove ${set}.`,
      );
  }
  const size = platform.instanceTypes.get(instanceType);
  if (!size) {
    const guess = nearest(instanceType, [...platform.instanceTypes.keys()]);
    report
      .at("instanceType")
      .error(
        "instance-type",
        `${show(instanceType)} is not a known instance type. The nearest is ${guess}; add others to platform.instanceTypes.`,
      );
  }
  return { instanceType, cores: size?.cores, memory: size?.memory };
}

function checkPodCpu(pool: VmSettings, { instanceType, podCpuLimit, podCpuRequest }: Sizing, report: Report): void {
  const refuse = (key: "podCpuLimit" | "podCpuRequest", why: string) =>
    report.at(key).error("pod-cpu", `${show(pool[key])} ${why}`);
  const limit = show(pool.podCpuLimit);
  if (instanceType) {
    const why = `cannot be combined with the instance type ${instanceType}. Set resources.cpu and resources.memory.`;
    if (podCpuLimit) refuse("podCpuLimit", why);
    if (podCpuRequest) refuse("podCpuRequest", why);
  } else if (podCpuLimit?.eq(0) && !podCpuRequest) {
    refuse("podCpuLimit", "is below the request that KubeVirt would derive. For no ceiling, set podCpuRequest: 0 too.");
  } else if (podCpuLimit && podCpuRequest?.gt(podCpuLimit)) {
    refuse("podCpuRequest", `is above podCpuLimit ${limit}. Lower the request or raise the limit.`);
  } else if (podCpuLimit?.gt(0) && podCpuRequest?.eq(0)) {
    refuse(
      "podCpuRequest",
      `counts as unset in KubeVirt, which would request the whole limit ${limit}. Give 1m or more.`,
    );
  }
}

/** KubeVirt takes a VM's GPUs from its instance type or from the VM, and refuses a VM that has both. */
export function gpuProblem(pool: VmSettings, instanceType: string | undefined, platform: Platform) {
  if (!instanceType || !pool.gpus[0] || !platform.instanceTypes.get(instanceType)?.hasGpu) return undefined;
  return (
    `${show(pool.gpus[0].name)} cannot be added to the instance type ${instanceType}, which has a GPU of its own, so ` +
    `no VM starts. Set instanceType: ${instanceType.replace(/^\w+/, "u1")}, which has the same size.`
  );
}

/** The built-in table says of each type whether it has a GPU. `platform.instanceTypes` gives only sizes. */
export function resolveGpus(pool: VmSettings, { instanceType }: Sizing, platform: Platform): Gpus {
  const hasGpu = instanceType ? platform.instanceTypes.get(instanceType)?.hasGpu : false;
  const own = pool.gpus.map(({ name }) => name);
  return { gpus: hasGpu && own.length === 0 ? [instanceTypeGpu] : own, mayHaveOtherGpus: hasGpu === undefined };
}

export function resolveSizing(pool: VmSettings, platform: Platform, report: Report): Sizing {
  const sizing = {
    ...resolveGuest(pool, platform, report),
    podCpuLimit: given(pool.podCpuLimit),
    podCpuRequest: given(pool.podCpuRequest),
  };
  checkPodCpu(pool, sizing, report);
  const { instanceType, memory } = sizing;
  checkWorkerMemory(memory, instanceType ? report.at("instanceType") : report.at("resources", "memory"), instanceType);
  report.at("gpus").warn("instance-type-gpu", gpuProblem(pool, instanceType, platform));
  return sizing;
}
