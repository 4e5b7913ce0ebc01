/** A worker's disks beyond its boot disk, whatever attaches them. */
import type Big from "big.js";
import * as z from "zod";
import * as field from "../../base/checks/fields";
import { type Report, show } from "../../base/checks/problems";
import { refusedKeys } from "../../base/checks/shape";
import { alsoSpelt } from "../../base/checks/spellings";
import { withoutTrailingSlash } from "../../base/checks/url";
import { repeats } from "../../base/values/data";
import { amount, formatBytes, GiB } from "../../base/values/quantity";

/** It is also the disk's serial number, of which a virtio disk keeps 20 characters. */
const diskName: field.TextRule = (name) =>
  name === "system"
    ? '"system" is the boot disk\'s name. Choose another.'
    : field.matching(
        /^[a-z0-9](?:[a-z0-9-]{0,18}[a-z0-9])?$/,
        "a disk's name. Use up to 20 lower-case letters, digits and hyphens, with no hyphen at either end",
      )(name);

/** The name of the Talos user volume that is mounted there, if one can be. */
export const userVolumeAt = (path: string): string | undefined => /^\/var\/mnt\/([A-Za-z0-9-]{1,34})$/.exec(path)?.[1];

/** Talos makes these on its own partition, and a disk on, in or above one would hide what it needs. */
const talosFolders = [
  ...["containerd", "kubelet", "cni", "etcd"].map((name) => `/var/lib/${name}`),
  ...["log", "run", "lock", "system"].map((name) => `/var/${name}`),
];

const isWithin = (inner: string, outer: string) => `${inner}/`.startsWith(`${outer}/`);
const overlaps = (a: string, b: string) => isWithin(a, b) || isWithin(b, a);

const mountPoint: field.TextRule = (given) => {
  const path = withoutTrailingSlash(given);
  const remedy = "Write it like /var/mnt/data.";
  if (!/^(?=.{1,200}$)\/var(?:\/\w[\w.-]*)+$/.test(path))
    return `${show(given)} is not a folder under /var, and Talos mounts a disk nowhere else. ${remedy}`;
  const hidden = talosFolders.find((folder) => overlaps(path, folder));
  if (hidden)
    return `${show(given)} overlaps ${hidden}, which Talos keeps on the boot disk. Raise diskSize for more room there, or use a folder like /var/mnt/data.`;
  if (!isWithin(path, "/var/mnt") || userVolumeAt(path)) return undefined;
  return `${show(given)} is not /var/mnt and one name of up to 34 letters, digits and hyphens. ${remedy}`;
};

const misplacedFolder = "The disk's folder goes under mountPoint. Rename this key.";

export const extraDiskSchema = z
  .strictObject({
    name: field.optionalText(diskName).describe("The disk's name and serial number. By default its folder's name."),
    size: field.textOrNumber(field.bytes).describe("The size of the disk, at least 1Gi."),
    storageClass: alsoSpelt(
      field.optionalText(field.objectName).describe("The disk's StorageClass. By default the boot disk's."),
      (disk) => disk.move(["class"], ["storageClass"]),
    ),
    mountPoint: field
      .optionalText(mountPoint)
      .describe("Where Talos mounts it as XFS, such as /var/mnt/data. Without one, the disk is left raw."),
  })
  .register(refusedKeys, {
    mount: misplacedFolder,
    mountPath: misplacedFolder,
  });

export interface ExtraDisk {
  readonly name: string;
  readonly size: Big;
  /** Empty for the management cluster's default class. */
  readonly storageClass: string;
  readonly mountPoint?: string;
}

function resolveDisk(disk: z.output<typeof extraDiskSchema>, usualClass: string, report: Report): ExtraDisk {
  const path = withoutTrailingSlash(disk.mountPoint ?? "") || undefined;
  const name = disk.name || (path?.split("/").at(-1) ?? "");
  if (!disk.name && diskName(name)) {
    const message = path
      ? `The folder's name ${show(name)} cannot name a disk. Add a name, such as data.`
      : "The disk has neither a mountPoint nor a name. Give a mountPoint, or a name for a raw disk.";
    report.error("disk-name", message);
  }
  const size = amount(disk.size);
  if (size.lt(GiB)) report.at("size").error("disk-size", `${formatBytes(size)} is too small. Give at least 1Gi.`);
  return { name, size, storageClass: disk.storageClass || usualClass, mountPoint: path };
}

/**
 * In the order of their names. A worker finds each by its name, so the order in the list means nothing.
 * @param usualClass The boot disk's StorageClass.
 */
export function resolveExtraDisks(
  written: readonly z.output<typeof extraDiskSchema>[],
  usualClass: string,
  report: Report,
): ExtraDisk[] {
  const disks = written.map((disk, i) => resolveDisk(disk, usualClass, report.at(i)));
  const twice = repeats(disks, ({ name }) => name || {});
  disks.forEach(({ name, mountPoint: path }, i) => {
    const other = path && disks.slice(0, i).find((disk) => disk.mountPoint && overlaps(path, disk.mountPoint));
    if (other) {
      const message = `${show(path)} overlaps the mount point of the disk ${other.name}. Give each a folder of its own.`;
      report.at(i, "mountPoint").error("duplicate", message);
    } else if (twice.includes(i)) {
      report.at(i).error("duplicate", `Two disks are named ${show(name)}. Give this one another name.`);
    }
  });
  return disks.toSorted((a, b) => (a.name < b.name ? -1 : 1));
}
