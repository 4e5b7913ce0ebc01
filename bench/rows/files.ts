/** The rows that need no cluster. */
import { join } from "node:path";
import { counted } from "../../cli/outcome";
import { FleetFiles, poolsPerTenant } from "../fleet";
import { alternate, type Job, talosFleet } from "../measure";
import type { Bench, Row } from "./row";

const didWork = {
  validate: (output: string, tenants: number) => output.includes(`Valid: ${counted(tenants, "tenant")},`),
  render: (output: string, tenants: number) =>
    output.match(/^kind: MachineDeployment$/gm)?.length === tenants * poolsPerTenant,
};

function job({ workshop }: Bench, command: keyof typeof didWork, tenants: number): Job {
  const { folder } = new FleetFiles(join(workshop.dir, `files-${tenants}`), "files").write(tenants);
  return {
    label: `${command}, ${counted(tenants, "tenant")}`,
    command: talosFleet(command, folder),
    didWork: (output) => didWork[command](output, tenants),
  };
}

export const validate: Row = {
  sizes: [1000],
  prepare(bench, tenants) {
    const jobs = [job(bench, "validate", 1), job(bench, "validate", tenants)] as const;
    return async () => {
      const [one, all] = await alternate(...jobs, bench.repeatSeconds);
      bench.report.timed(one, all);
      bench.report.target(`${all.label}: time over that of one tenant`, all.seconds / one.seconds, 5);
      bench.report.target(`${all.label}: memory in MiB`, all.peakMiB, 400);
    };
  },
};

export const render: Row = {
  sizes: [1000],
  prepare(bench, tenants) {
    const jobs = [job(bench, "render", Math.ceil(tenants / 10)), job(bench, "render", tenants)] as const;
    return async () => {
      const [tenth, all] = await alternate(...jobs, bench.repeatSeconds);
      bench.report.timed(tenth, all);
      bench.report.target(`${all.label}: time over that of a tenth as many`, all.seconds / tenth.seconds, 12);
    };
  },
};
