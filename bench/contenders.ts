/** What runs in a race. Each contender gets an empty cluster, and one check tells whether either has done its work. */
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { keys } from "../components/base/kubernetes/names";
import { dig } from "../components/base/values/data";
import { LiveCluster } from "../components/live/cluster";
import { clusterApis } from "../components/model/platform/cluster-api";
import { counted } from "../operations/common/outcome";
import type { UpResult } from "../operations/up/run";
import type { Sandbox } from "../sandbox";
import { FleetFiles, poolsPerTenant } from "./fleet";
import { Charts } from "./helm";
import type { Job } from "./measure";
import type { Project, Workshop } from "./workshop";

/** The first run, one in which nothing has changed, and one after a larger disk for one pool of one tenant. */
export type Contender = Record<"first" | "unchanged" | "edited", Job>;

const { MachineDeployment } = clusterApis.v1beta2.kinds;

async function hasPools(sandbox: Sandbox, tenants: number): Promise<boolean> {
  const pools = await new LiveCluster(() => sandbox).listIfServed(MachineDeployment, { metadataOnly: true });
  return pools?.length === tenants * poolsPerTenant;
}

async function isCreated(sandbox: Sandbox, files: FleetFiles, tenants: number): Promise<boolean> {
  const { kind, initialized } = files.load().platform.kamaji;
  const planes = await new LiveCluster(() => sandbox).list(kind);
  const ready = planes.filter((plane) => dig(plane, ...initialized.split(".").slice(1)) === true);
  return ready.length === tenants && hasPools(sandbox, tenants);
}

/** Each run gets a disk size that the pool has not had. */
function editing(sandbox: Sandbox, files: FleetFiles, then?: () => void): Pick<Job, "before" | "didWork"> {
  const { name, namespace } = files.tenant(0);
  let gibibytes = 40;
  return {
    before() {
      files.writeTenant(0, `${++gibibytes}Gi`);
      then?.();
    },
    async didWork() {
      const pool = await new LiveCluster(() => sandbox).get(MachineDeployment, { namespace, name: `${name}-web` });
      return pool?.metadata.annotations?.[keys.builtFrom]?.includes(`"${gibibytes}Gi"`) === true;
    },
  };
}

export const unchangedUp = (project: Project, size: string): Job => ({
  ...project.talosFleet(`up with nothing changed, ${size}`, "up", "--yes"),
  didWork: (output) => (JSON.parse(output) as UpResult).plan.steps.length === 0,
});

export async function talosFleetContender(workshop: Workshop, tenants: number, shards: number): Promise<Contender> {
  await workshop.discardCluster();
  const project = await workshop.fleet("fleet", tenants, shards, true);
  const { sandbox, files } = project;
  const size = `${counted(tenants, "tenant")} in ${counted(shards, "shard")}`;
  const up = (label: string) => project.talosFleet(`${label}, ${size}`, "up", "--yes");
  return {
    first: { ...up("first up"), didWork: () => isCreated(sandbox, files, tenants) },
    unchanged: unchangedUp(project, size),
    edited: { ...up("up of one tenant's edit"), ...editing(sandbox, files) },
  };
}

/** @param helm The program's path. */
export async function helmContender(workshop: Workshop, tenants: number, helm: string): Promise<Contender> {
  await workshop.discardCluster();
  const sandbox = await workshop.cluster();
  const dir = mkdtempSync(join(workshop.dir, "helm-"));
  const files = new FleetFiles(join(dir, "fleet"), "fleet").write(tenants);
  const charts = new Charts(dir, files, helm, sandbox);
  const size = counted(tenants, "tenant");
  return {
    first: { ...charts.installAll(`Helm's first run, ${size}`), didWork: () => isCreated(sandbox, files, tenants) },
    unchanged: {
      ...charts.upgradeAll(`Helm with nothing changed, ${size}`),
      counting: "has been upgraded",
      didWork: (count) => Number(count) === tenants + 1,
    },
    edited: {
      ...charts.upgradeFirst(`Helm's upgrade of one tenant, among ${tenants}`),
      ...editing(sandbox, files, () => charts.write(1)),
    },
  };
}

export async function floorOfFirstUp(workshop: Workshop, tenants: number): Promise<Job> {
  await workshop.discardCluster();
  const project = await workshop.floor("floor", tenants);
  const job = project.pulumiUp(`floor of first up, ${counted(tenants, "tenant")}`);
  return { ...job, didWork: () => hasPools(project.sandbox, tenants) };
}
