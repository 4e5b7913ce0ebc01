/** The least that a Talos worker runs on. docs/reference/hazards.md has the sources. */
import type Big from "big.js";
import type { Report } from "../../base/checks/problems";
import { floor, formatBytes, GiB, MiB } from "../../base/values/quantity";
import { usableWorkerDisk } from "../catalog/rules";

/** EFI, BIOS, BOOT, META and STATE, as Talos 1.11 and later lay them out on amd64. Other builds take no more. */
const systemPartitions = MiB.times(2101 + 1 + 2000 + 1 + 100);
/** Talos makes no smaller EPHEMERAL partition. */
const leastEphemeral = GiB.times(2);
const leastDisk = GiB.times(7);

const leastMemory = GiB;
const usableMemory = GiB.times(2);

export function checkWorkerDisk(size: Big, report: Report): void {
  const given = formatBytes(size);
  const remedy = `Give at least ${formatBytes(usableWorkerDisk)}.`;
  if (size.lt(leastDisk)) {
    const needed = formatBytes(systemPartitions.plus(leastEphemeral));
    const why = size.lt(systemPartitions.plus(leastEphemeral))
      ? `Talos's partitions take up to ${needed}, and a worker does not start without all of them`
      : `Talos's partitions take up to ${needed}, and a disk below ${formatBytes(leastDisk)} leaves them no margin`;
    report.hazard("worker-disk", `${given} is too small for a worker: ${why}. ${remedy}`, given);
  } else if (size.lt(usableWorkerDisk)) {
    report.warn("worker-disk-low", `${given} leaves a worker little room for images and logs. ${remedy}`);
  }
}

/** @param instanceType The type that gives the memory, if one does. */
export function checkWorkerMemory(memory: Big | undefined, report: Report, instanceType?: string): void {
  if (!memory || memory.gte(usableMemory)) return;
  const size = formatBytes(memory);
  const given = instanceType ? `The ${size} of memory of ${instanceType}` : `${size} of memory`;
  const usable = formatBytes(usableMemory);
  const remedy = instanceType ? `Use a type with at least ${usable}, such as u1.small.` : `Give at least ${usable}.`;
  if (memory.lt(leastMemory)) {
    const why = `is less than the ${formatBytes(leastMemory)} that Talos needs on a worker`;
    report.hazard("worker-memory", `${given} ${why}. ${remedy}`, size);
  } else {
    report.warn(
      "worker-memory-low",
      `${given} is less than Talos recommends, and such workers run out of it. ${remedy}`,
    );
  }
}

/**
 * The ephemeral storage that pods can request on a worker, if there is any. Of the EPHEMERAL partition, the kubelet's
 * hard eviction threshold keeps 10%, and 2% is allowed for the file system.
 */
export function ephemeralCapacity(disk: Big): string | undefined {
  const mebibytes = floor(disk.minus(systemPartitions).times("0.88").div(MiB));
  return mebibytes.gt(0) ? `${mebibytes.toFixed()}Mi` : undefined;
}
