/** Follows the CPU time and memory of a process and all its descendants, through Linux's /proc. */
import { readdirSync, readFileSync } from "node:fs";

export interface Usage {
  readonly cpuSeconds: number;
  /** The most resident memory that the processes held at one time. */
  readonly peakMiB: number;
}

export interface TreeUsage extends Usage {
  readonly byRole: Readonly<Record<string, Usage>>;
}

/** The first pattern that a command line matches gives its role. */
const roles = Object.entries({
  "policy packs": /run-policy-pack/,
  program: /@pulumi\/pulumi\/cmd\/run\b/,
  "language host": /language-(host|nodejs)/,
  "Kubernetes provider": /pulumi-resource-kubernetes/,
  "random provider": /random-provider|pulumi-resource-random/,
  engine: /^(\S*\/)?pulumi /,
  helm: /^(\S*\/)?helm /,
  kubectl: /^(\S*\/)?kubectl /,
  "command line": /^/,
});

const ticksPerSecond = 100;

/** Empty if the process has just ended. */
function procFile(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "latin1");
  } catch {
    return "";
  }
}

/** The fields after the program's name, which may hold spaces. */
const statOf = (pid: number): number[] =>
  procFile(pid, "stat")
    .replace(/^.*\) /s, "")
    .split(" ")
    .map(Number);

const mebibytes = (status: string, key: string): number =>
  Number(new RegExp(`${key}:\\s*(\\d+)`).exec(status)?.[1] ?? 0) / 1024;

const sum = (numbers: readonly number[]): number => numbers.reduce((a, b) => a + b, 0);

export class ProcessTree {
  private readonly members = new Map<number, { role: string; cpuSeconds: number }>();
  private readonly strangers = new Set<number>();
  private readonly peaks = new Map<string, number>();
  private peakMiB = 0;

  constructor(root: number) {
    this.members.set(root, { role: "", cpuSeconds: 0 });
  }

  /** Whatever a process uses after its last sample is missed. */
  sample(): void {
    const running = readdirSync("/proc").map(Number).filter(Boolean);
    const now: { role: string; resident: number; highest: number }[] = [];
    for (const pid of running.filter((pid) => !this.strangers.has(pid))) {
      const stat = statOf(pid);
      if (!this.members.has(pid) && !this.members.has(stat[1] ?? 0)) {
        this.strangers.add(pid);
        continue;
      }
      const command = procFile(pid, "cmdline").replaceAll("\0", " ");
      if (!command) continue;
      const [role] = roles.find(([, pattern]) => pattern.test(command))!;
      const status = procFile(pid, "status");
      this.members.set(pid, { role, cpuSeconds: sum(stat.slice(11, 13)) / ticksPerSecond });
      now.push({ role, resident: mebibytes(status, "VmRSS"), highest: mebibytes(status, "VmHWM") });
    }
    // The kernel's own high-water mark catches a peak that falls between two samples.
    const held = (some: typeof now) => Math.max(sum(some.map((p) => p.resident)), ...some.map((p) => p.highest));
    this.peakMiB = Math.max(this.peakMiB, held(now));
    for (const role of new Set(now.map((p) => p.role))) {
      this.peaks.set(role, Math.max(this.peaks.get(role) ?? 0, held(now.filter((p) => p.role === role))));
    }
  }

  get usage(): TreeUsage {
    const members = [...this.members.values()];
    const cpuOf = (some: typeof members) => sum(some.map(({ cpuSeconds }) => cpuSeconds));
    const byRole = [...this.peaks].map(
      ([role, peakMiB]) => [role, { cpuSeconds: cpuOf(members.filter((p) => p.role === role)), peakMiB }] as const,
    );
    return { cpuSeconds: cpuOf(members), peakMiB: this.peakMiB, byRole: Object.fromEntries(byRole) };
  }
}
