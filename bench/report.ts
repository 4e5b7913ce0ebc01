/** Prints each result, and saves all of them, as soon as it is known. */
import { writeFileSync } from "node:fs";
import { availableParallelism, cpus, totalmem } from "node:os";
import type { Timing } from "./measure";
import type { Usage } from "./processes";

export interface Target {
  readonly what: string;
  readonly value: number;
  readonly most: number;
}

const machine = {
  cpu: cpus()[0]?.model ?? "unknown",
  cores: availableParallelism(),
  memoryGiB: Math.round(totalmem() / 2 ** 30),
  node: process.version,
};

const holds = ({ value, most }: Target): boolean => value <= most;

const usageText = ({ cpuSeconds, peakMiB }: Usage) => `${cpuSeconds.toFixed(1)} CPU-s, ${peakMiB.toFixed(0)} MiB`;

export class Report {
  private readonly timings: Timing[] = [];
  private readonly targets: Target[] = [];
  private helm?: string;

  constructor(private readonly file?: string) {
    this.save();
    console.log(`${machine.cores} cores of ${machine.cpu}, ${machine.memoryGiB} GiB, Node ${machine.node}`);
  }

  get missed(): boolean {
    return !this.targets.every(holds);
  }

  /** Notes the version of Helm. */
  peer(helm: string): void {
    if (!this.helm) console.log(`Helm ${helm}`);
    this.helm = helm;
  }

  timed(...timings: Timing[]): void {
    for (const timing of timings) {
      const { label, seconds, runs, load, otherCpuSeconds, byRole } = timing;
      const all = runs.map((each) => each.toFixed(2)).join(" ");
      console.log(`${label}: ${seconds.toFixed(2)} s, ${usageText(timing)}`);
      console.log(
        `    runs: ${all}; load before: ${load.toFixed(1)}; other processes: ${otherCpuSeconds.toFixed(1)} CPU-s`,
      );
      const roles = Object.entries(byRole);
      if (roles.length > 1) for (const [role, usage] of roles) console.log(`    ${role}: ${usageText(usage)}`);
    }
    this.timings.push(...timings);
    this.save();
  }

  target(what: string, value: number, most: number): void {
    const target = { what, value, most };
    const verdict = holds(target) ? "met" : "MISSED";
    console.log(`${verdict}: ${what} is ${value.toFixed(2)}, and may be ${Number(most.toFixed(2))}`);
    this.targets.push(target);
    this.save();
  }

  private save(): void {
    const targets = this.targets.map((target) => ({ ...target, met: holds(target) }));
    if (this.file)
      writeFileSync(
        this.file,
        `${JSON.stringify({ machine, helm: this.helm, timings: this.timings, targets }, null, 2)}\n`,
      );
  }
}
