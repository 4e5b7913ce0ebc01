import { spawnSync } from "node:child_process";

/** A kubelet has fixed paths in these folders, and looks there for other runtimes. It is given empty ones. */
const hidden = ["/run", "/var/lib", "/var/log"];

/** Arguments of `unshare` that run a command with mounts of its own. */
export const confined = (...command: string[]) => [
  ...["--map-root-user", "--mount", "sh", "-ec"],
  `for folder in ${hidden.join(" ")}; do mount -n -t tmpfs none $folder; done; exec "$@"`,
  ...["sh", ...command],
];

/** It takes Linux, with user namespaces allowed. */
export const canRunKubelet = (): boolean => spawnSync("unshare", confined("true")).status === 0;
