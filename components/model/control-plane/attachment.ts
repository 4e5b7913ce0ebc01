import type { Volume } from "kubernetes-types/core/v1";
import { type Report, show } from "../../base/checks/problems";
import { parseFlag } from "./flags/syntax";
import type { ControlPlaneSettings } from "./schema";

/** What a setting adds to the API server: a volume, and the flags that name its files. */
export interface Attachment {
  /** The setting's key, and how it is turned off, for messages. */
  readonly key: string;
  readonly off: string;
  readonly flags: readonly string[];
  readonly directory: string;
  readonly volume: Volume;
}

/** Refuses the user's own flags, volumes and mounts where they are in its way. */
export function checkAttachment(
  { key, off, flags, directory, volume }: Attachment,
  { extraArgs, extraVolumes, extraVolumeMounts }: ControlPlaneSettings["controlPlane"]["apiServer"],
  report: Report,
): void {
  const names = flags.map((flag) => parseFlag(flag).name);
  extraArgs.map(parseFlag).forEach(({ name }, i) => {
    if (!names.includes(name)) return;
    report.at("extraArgs", i).error("reserved-flag", `--${name} is also set by ${key}. To keep yours, set ${off}.`);
  });
  extraVolumes.forEach(({ name }, i) => {
    if (name !== volume.name) return;
    report.at("extraVolumes", i, "name").error("reserved-name", `${show(name)} is in use by ${key}. Rename it.`);
  });
  extraVolumeMounts.forEach(({ mountPath }, i) => {
    if (!`${mountPath}/`.startsWith(`${directory}/`)) return;
    const message = `${show(mountPath)} is in use by ${key}. Choose another.`;
    report.at("extraVolumeMounts", i, "mountPath").error("duplicate", message);
  });
}
