/** Creates a fleet on an empty cluster, once, writing every checkpoint. The floor is timed at the first size only. */
import { counted } from "../../cli/outcome";
import { LiveCluster } from "../../components/live/cluster";
import { clusterApis } from "../../components/model/platform/cluster-api";
import { poolsPerTenant } from "../fleet";
import { type Job, run, type Timing } from "../measure";
import type { Project } from "../workshop";
import type { Bench, Row } from "./row";

/** How much the time for each tenant may grow and still count as flat. */
const flat = 1.2;

async function timeCreation({ report }: Bench, { sandbox }: Project, job: Job, tenants: number): Promise<Timing> {
  const live = new LiveCluster(() => sandbox);
  const pools = () => live.listIfServed(clusterApis.v1beta2.kinds.MachineDeployment, { metadataOnly: true });
  const timing = await run({ ...job, didWork: async () => (await pools())?.length === tenants * poolsPerTenant });
  report.timed(timing);
  return timing;
}

async function timeFloor(bench: Bench, tenants: number): Promise<Timing> {
  await bench.workshop.discardCluster();
  const project = await bench.workshop.floor("floor", tenants);
  return timeCreation(bench, project, project.pulumiUp(`floor of first up, ${counted(tenants, "tenant")}`), tenants);
}

async function timeSharded(bench: Bench, tenants: number): Promise<Timing> {
  await bench.workshop.discardCluster();
  const shards = Math.ceil(tenants / bench.shardSize);
  const project = await bench.workshop.fleet("fleet", tenants, shards);
  const label = `first up, ${counted(tenants, "tenant")} in ${counted(shards, "shard")}`;
  return timeCreation(bench, project, project.talosFleet(label, "up", "--yes"), tenants);
}

export function firstUp(): Row {
  let first: { tenants: number; secondsEach: number } | undefined;
  return {
    sizes: [20, 100],
    prepare: (bench, tenants) => async () => {
      const { label, seconds } = await timeSharded(bench, tenants);
      const secondsEach = seconds / tenants;
      if (first) {
        bench.report.target(
          `${label}: time per tenant over that of ${first.tenants}`,
          secondsEach / first.secondsEach,
          flat,
        );
        return;
      }
      first = { tenants, secondsEach };
      const floor = await timeFloor(bench, tenants);
      bench.report.target(`${label}: time over the floor's`, seconds / floor.seconds, 1 / 3);
    },
  };
}
