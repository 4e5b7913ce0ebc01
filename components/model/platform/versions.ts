/** Which versions of Kubernetes and Talos exist, and which go together. */
import { type Report, show } from "../../base/checks/problems";
import { minorOf, minorsAhead, parseVersion, withPrefix } from "../../base/values/version";

/** A pool that names only a minor runs this patch, so a released entry never changes. */
export const builtInPatches: Readonly<Record<string, string>> = {
  "v1.31": "v1.31.14",
  "v1.32": "v1.32.13",
  "v1.33": "v1.33.13",
  "v1.34": "v1.34.9",
  "v1.35": "v1.35.6",
};

/** The newest known patch of each minor. Entries may be updated, because only a warning depends on them. */
const newestPatches: Readonly<Record<string, string>> = { ...builtInPatches };

/** The oldest and newest Kubernetes minor that each Talos minor accepts. */
const talosWindows: Readonly<Record<string, readonly [string, string]>> = {
  "v1.9": ["v1.27", "v1.32"],
  "v1.10": ["v1.28", "v1.33"],
  "v1.11": ["v1.29", "v1.34"],
  "v1.12": ["v1.30", "v1.35"],
  "v1.13": ["v1.31", "v1.36"],
  "v1.14": ["v1.32", "v1.37"],
  "v1.15": ["v1.33", "v1.38"],
};

/** How many minors a kubelet may lag behind its control plane. */
export const maxSkew = 3;

/** The exact patch that a minor or a patch stands for. */
export function resolveVersion(given: string, patches: ReadonlyMap<string, string>, report: Report): string {
  const minor = minorOf(given);
  const mapped = patches.get(minor);
  if (!mapped) {
    report.error(
      "kubernetes-version",
      `${show(given)} is not an offered Kubernetes version. Use ${[...patches.keys()].join(", ")}, or add its ` +
        "patch to platform.versions if your Kamaji supports it.",
    );
    return withPrefix(given);
  }
  const version = parseVersion(given)?.patch === undefined ? mapped : withPrefix(given);
  const newest = newestPatches[minor];
  if (newest && parseVersion(newest)!.patch! > (parseVersion(version)?.patch ?? Infinity)) {
    report.warn("newer-patch", `${version} has a newer patch, ${newest}. Moving to it replaces the workers.`);
  }
  return version;
}

export function talosWindowProblem(talos: string, kubernetes: string): string | undefined {
  if (minorsAhead(talos, "v1.9") < 0) {
    return `Talos ${talos} cannot load the workers' machine config, which sets search domains. Use v1.9 or later.`;
  }
  const window = talosWindows[minorOf(talos)];
  if (!window || !(minorsAhead(kubernetes, window[0]) < 0 || minorsAhead(kubernetes, window[1]) > 0)) return undefined;
  return (
    `Talos ${talos} supports Kubernetes ${window[0]} to ${window[1]}, so a worker with kubelet ${kubernetes} would ` +
    "reject its config at boot. Change the Talos version or the Kubernetes version."
  );
}

export function unknownTalosWarning(talos: string): string | undefined {
  if (talosWindows[minorOf(talos)] || minorsAhead(talos, "v1.9") < 0) return undefined;
  return `The Kubernetes versions that Talos ${talos} supports are not known here. Check its support matrix.`;
}

export function skewProblem(pool: string, controlPlane: string, allowed = maxSkew): string | undefined {
  const lag = minorsAhead(controlPlane, pool);
  if (lag < 0) {
    return (
      `The pool's Kubernetes ${pool} is ahead of its control plane's ${controlPlane}, so Cluster API would create no ` +
      "workers. Upgrade the control plane first."
    );
  }
  if (!(lag > allowed)) return undefined;
  return (
    `The pool's Kubernetes ${pool} is ${lag} minors behind its control plane's ${controlPlane}, and at most ` +
    `${allowed} are allowed. Upgrade the pool first.`
  );
}
