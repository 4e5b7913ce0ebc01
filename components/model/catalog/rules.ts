/** What must hold between a golden and a disk that is cloned from it. */
import type Big from "big.js";
import { show } from "../../base/checks/problems";
import { formatBytes, GiB } from "../../base/values/quantity";

/** The Talos raw disk is about 4.15 GiB, and CDI keeps a part of a filesystem volume for itself. */
export const minTalosDisk = GiB.times(5);

/** What messages recommend for a worker, which also needs room for its data partition. A golden never boots. */
export const usableWorkerDisk = GiB.times(10);

export function talosDiskProblem(size: Big, least = minTalosDisk, recommended = least): string | undefined {
  if (size.gte(least)) return undefined;
  return `${formatBytes(size)} is too small for the Talos disk image, so its import would never end. Give at least ${formatBytes(recommended)}.`;
}

export function cloneSizeProblem(disk: Big, golden: Big): string | undefined {
  if (disk.gte(golden)) return undefined;
  return (
    `The disk's ${formatBytes(disk)} is less than its golden's ${formatBytes(golden)}, so the clone would wait for ever. ` +
    `Raise diskSize to at least ${formatBytes(golden.gt(usableWorkerDisk) ? golden : usableWorkerDisk)}.`
  );
}

/** An empty class stands for the management cluster's default, which cannot be judged without that cluster. */
export function cloneClassProblem(
  disk: string,
  golden: string,
  compatible: readonly (readonly string[])[],
): string | undefined {
  if (!disk || !golden || disk === golden) return undefined;
  if (compatible.some((classes) => classes.includes(disk) && classes.includes(golden))) return undefined;
  return (
    `The disk's StorageClass ${show(disk)} differs from its golden's ${show(golden)}, so CDI may copy it over the pod ` +
    "network. Use the same class, or list both in catalog.cloneCompatible if their driver can clone between them."
  );
}
