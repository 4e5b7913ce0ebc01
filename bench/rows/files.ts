/** The rows that need no cluster. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { counted } from "../../operations/common/outcome";
import { FleetFiles, poolsPerTenant } from "../fleet";
import { alternate, type Job, run, talosFleet } from "../measure";
import type { Bench, Row } from "./row";

function fleetOf({ workshop }: Bench, tenants: number): string {
  const files = new FleetFiles(join(workshop.dir, `files-${tenants}`), "files");
  return (existsSync(files.folder) ? files : files.write(tenants)).folder;
}

const validating = (bench: Bench, tenants: number): Job => ({
  label: `validate, ${counted(tenants, "tenant")}`,
  command: talosFleet("validate", fleetOf(bench, tenants)),
  didWork: (output) => output.includes(`Valid: ${counted(tenants, "tenant")},`),
});

const rendering = (bench: Bench, tenants: number, json = false): Job => ({
  label: `render${json ? " --json" : ""}, ${counted(tenants, "tenant")}`,
  command: talosFleet("render", fleetOf(bench, tenants), ...(json ? ["--json"] : [])),
  counting: json ? '\n    "kind": "MachineDeployment",\n' : "\nkind: MachineDeployment\n",
  didWork: (count) => Number(count) === tenants * poolsPerTenant,
});

export const validate: Row = {
  sizes: [1000],
  prepare(bench, tenants) {
    const jobs = [validating(bench, 1), validating(bench, tenants)] as const;
    return async () => {
      const [one, all] = await alternate(jobs, bench.repeatSeconds);
      bench.report.timed(one, all);
      bench.report.target(`${all.label}: time over that of one tenant`, all.seconds / one.seconds, 5);
      bench.report.target(`${all.label}: memory in MiB`, all.peakMiB, 400);
    };
  },
};

export const render: Row = {
  sizes: [1000],
  prepare(bench, tenants) {
    const jobs = [
      validating(bench, tenants),
      rendering(bench, Math.ceil(tenants / 10)),
      rendering(bench, tenants),
    ] as const;
    return async () => {
      const [checked, tenth, all] = await alternate(jobs, bench.repeatSeconds);
      bench.report.timed(checked, tenth, all);
      bench.report.target(`${all.label}: time over that of validate`, all.seconds / checked.seconds, 3);
      bench.report.target(`${all.label}: time over that of a tenth as many`, all.seconds / tenth.seconds, 12);
    };
  },
};

/** The memory of `render`, once in each format. */
export const stream: Row = {
  sizes: [10_000],
  prepare(bench, tenants) {
    const jobs = [rendering(bench, tenants), rendering(bench, tenants, true)];
    return async () => {
      for (const job of jobs) {
        const timing = await run(job);
        bench.report.timed(timing);
        bench.report.target(`${job.label}: memory in MiB`, timing.peakMiB, 500);
      }
    };
  },
};
