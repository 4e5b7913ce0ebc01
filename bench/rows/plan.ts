/** `plan` of a larger disk for one pool, in a large fleet and in one that is as small as that tenant's shard. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { kinds } from "../../components/base/kubernetes/kinds";
import { renderFleet } from "../../components/model/fleet/render";
import { counted } from "../../operations/common/outcome";
import type { FleetPlan } from "../../operations/plan/merge";
import { packsFor } from "../../operations/plan/planner";
import { openStack } from "../../operations/pulumi/target";
import { membersOf, readLayout } from "../../operations/shards/layout";
import { Receipts } from "../../operations/shards/receipts";
import { layout as sandboxFiles } from "../../sandbox/paths";
import { alternate, type Job } from "../measure";
import { type Project, setUp } from "../workshop";
import { floorPreview } from "./preview";
import type { Bench, Measurement, Row } from "./row";

/** This plan took release 0.1.0 18.3 s where the floor's preview of 10 took 12.3 s. The floor carries that to other machines. */
const yardstick = { tenants: 10, ratio: 18.3 / 12.3 };

/**
 * Deploying every shard would take over an hour. The others get just what `plan` reads of a stack that it skips: a state
 * file, a receipt and the tenants' Certificates.
 */
async function imitateOtherShards(project: Project): Promise<void> {
  const { dir, stack: root, sandbox } = project;
  process.env.PULUMI_BACKEND_URL = sandbox.env.PULUMI_BACKEND_URL;
  const target = openStack({ stack: root, cwd: dir });
  const read = async () => (await readLayout(target)).layout!;
  const others = (await read()).members.filter(({ state }) => !state);
  if (others.length === 0) return;

  const states = join(sandboxFiles(sandbox.dir).pulumiState, ".pulumi", "stacks", target.project);
  for (const { stack } of others)
    writeFileSync(join(states, `${stack}.json`), JSON.stringify({ version: 3, checkpoint: { stack } }));

  const items = others
    .flatMap(({ part }) => renderFleet({ ...part, catalog: undefined }))
    .filter(({ kind }) => kind === kinds.Namespace.kind || kind === kinds.Certificate.kind);
  writeFileSync(join(dir, "others.json"), JSON.stringify({ apiVersion: "v1", kind: "List", items }));
  await setUp(
    project.job("other shards' Certificates", ["kubectl", "create", "--validate=false", "-f", "others.json"]),
  );

  const layout = await read();
  const receipts = await Receipts.read(layout, packsFor(target, {}, layout));
  await receipts.record(layout.members.map((member) => [member, member.state!]));
}

/** @param index The tenant's. */
function planOfEdit(project: Project, label: string, index: number): Job {
  project.files.writeTenant(index, "60Gi");
  return {
    ...project.talosFleet(label, "plan"),
    didWork(output) {
      const { stacks, tenants } = JSON.parse(output) as FleetPlan;
      return stacks?.length === 1 && tenants.length === 1 && tenants[0]!.pools.length === 1;
    },
  };
}

async function prepare({ workshop, report, repeatSeconds, shardSize }: Bench, tenants: number): Promise<Measurement> {
  const shards = Math.ceil(tenants / shardSize);
  const large = await workshop.fleet(`large${tenants}`, tenants, shards);
  const fleet = large.files.load();
  const [, ...members] = membersOf(fleet, large.stack, new Map());
  const offMean = (member: (typeof members)[number]) => Math.abs(member.part.tenants.length - shardSize);
  const { stack, part } = members.reduce((best, member) => (offMean(member) < offMean(best) ? member : best));
  await setUp(large.talosFleet(`one shard of ${counted(tenants, "tenant")}`, "up", `--only=${large.stack},${stack}`));
  await imitateOtherShards(large);

  const small = await workshop.fleet(`small${tenants}`, part.tenants.length, 1);
  await setUp(small.talosFleet("a fleet of one shard", "up"));

  const label = `plan, ${counted(tenants, "tenant")} in ${counted(shards, "shard")}`;
  const jobs = [
    await floorPreview(workshop, Math.min(yardstick.tenants, tenants)),
    planOfEdit(small, `plan, ${counted(part.tenants.length, "tenant")} in 1 shard`, 0),
    planOfEdit(large, label, fleet.tenants.indexOf(part.tenants[0]!)),
  ] as const;
  return async () => {
    const [floor, one, all] = await alternate(jobs, repeatSeconds);
    report.timed(floor, one, all);
    report.target(`${all.label}: time over that of one shard`, all.seconds / one.seconds, 2);
    const share = all.seconds / floor.seconds / yardstick.ratio;
    report.target(`${all.label}: time over that of release 0.1.0, going by the floor`, share, 0.5);
  };
}

export const plan: Row = { sizes: [1000], prepare };
