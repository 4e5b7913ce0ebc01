/** What the impact statement adds to the plan of a tenant whose workers have joined, so that every read is made. */
import { kinds, knownKinds } from "../../components/base/kubernetes/kinds";
import { LiveCluster, poll } from "../../components/live/cluster";
import { workersOf } from "../../components/live/tenant";
import { CannotRun, counted } from "../../operations/common/outcome";
import type { FleetPlan } from "../../operations/plan/merge";
import { alternate, type Job, settle } from "../measure";
import { setUp } from "../workshop";
import type { Row } from "./row";

const workers = 2;
const podsPerHost = 30;

/** The sandbox has no hosts, and without them the statement would skip its largest read. */
async function addHosts(live: LiveCluster, count: number): Promise<void> {
  const allocatable = { cpu: "64", memory: "256Gi", "ephemeral-storage": "500Gi", pods: "110" };
  const containers = [{ name: "app", image: "app", resources: { requests: { cpu: "100m", memory: "1Gi" } } }];
  for (let host = 0; host < count; host++) {
    const metadata = {
      name: `host-${host}`,
      labels: { "kubevirt.io/schedulable": "true", "kubernetes.io/arch": "amd64" },
    };
    await live.create({ ...kinds.Node, metadata });
    const status = { allocatable, conditions: [{ type: "Ready", status: "True" }] };
    await live.patch(kinds.Node, metadata, { status }, "status");
    const spec = { nodeName: metadata.name, containers };
    const pod = (i: number) => ({
      ...kinds.Pod,
      metadata: { namespace: "default", name: `${metadata.name}-${i}` },
      spec,
    });
    await Promise.all(Array.from({ length: podsPerHost }, (_, i) => live.create(pod(i))));
  }
}

export const impact: Row = {
  sizes: [20],
  prepare:
    ({ workshop, report, repeatSeconds }, hosts) =>
    async () => {
      await workshop.discardCluster(1);
      const project = await workshop.fleet("impact", 1);
      project.files.writeTenant(0, "40Gi", workers);
      await setUp(project.pulumiUp("a tenant with workers"));
      const live = new LiveCluster(() => ({ kubeconfig: project.sandbox.kubeconfig }));
      await addHosts(live, hosts);
      const haveJoined = async () =>
        (await live.list(knownKinds.MachineDeployment)).find((pool) => workersOf(pool).ready === workers);
      if (!(await poll(300, haveJoined))) throw new CannotRun("The tenant's workers did not join.");
      await settle();

      project.files.writeTenant(0, "60Gi", workers);
      const label = `plan, 1 tenant on ${counted(hosts, "host")}`;
      const plan = (title: string, didWork: (plan: FleetPlan) => boolean, ...flags: string[]): Job => ({
        ...project.talosFleet(title, "plan", ...flags),
        didWork: (output) => didWork(JSON.parse(output) as FleetPlan),
      });
      const readAll = ({ impact: made }: FleetPlan) =>
        made?.tenants[0]?.workers.ready === workers &&
        made.tenants[0].budgets.verdict === "fine" &&
        "value" in (made.room.hosts ?? {});
      const [without, stated] = await alternate(
        [
          plan(`${label}, --no-impact`, ({ totals }) => totals.replacedVms === workers, "--no-impact"),
          plan(label, readAll),
        ],
        repeatSeconds,
      );
      report.timed(without, stated);
      report.target(`${label}: time over that with --no-impact`, stated.seconds / without.seconds, 1.1);
      report.target(`${label}: CPU time over that with --no-impact`, stated.cpuSeconds / without.cpuSeconds, 1.1);
    },
};
