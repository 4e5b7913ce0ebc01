import type Big from "big.js";
import { nearest } from "../../../checks/nearest";
import { type Report, show } from "../../../base/checks/problems";
import type { Platform } from "../../platform/resolve";
import type { GuestSize } from "../../pool/reservations";
import type { PoolSettings } from "../../pool/schema";
import { amount, type Quantity } from "../../../base/values/quantity";

export interface Sizing extends GuestSize {
  /** Set when KubeVirt sizes the VM. It rejects a VM that has an instance type and any CPU or memory of its own. */
  readonly instanceType?: string;
  readonly podCpuLimit?: Big;
  readonly podCpuRequest?: Big;
}

const given = (quantity?: Quantity) => (quantity === undefined || quantity === "" ? undefined : amount(quantity));

function resolveGuest(pool: PoolSettings, platform: Platform, report: Report): Sizing {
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
  return { instanceType, ...size };
}

function checkPodCpu(pool: PoolSettings, { instanceType, podCpuLimit, podCpuRequest }: Sizing, report: Report): void {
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

export function resolveSizing(pool: PoolSettings, platform: Platform, report: Report): Sizing {
  const sizing = {
    ...resolveGuest(pool, platform, report),
    podCpuLimit: given(pool.podCpuLimit),
    podCpuRequest: given(pool.podCpuRequest),
  };
  checkPodCpu(pool, sizing, report);
  return sizing;
}
