// What is in a sandbox, as its API server reports it.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { Sandbox } from "./index";
import type { KubeObject } from "./kube/objects";

type Item = KubeObject<
  { replicas?: number; clusterName?: string },
  { phase?: string; ready?: boolean; version?: string; replicas?: number; readyReplicas?: number }
>;

export interface Inventory {
  readonly goldens: readonly Item[];
  readonly tenants: readonly Item[];
  readonly pools: readonly Item[];
}

export async function takeInventory({ env }: Sandbox): Promise<Inventory> {
  const args = ["get", "datavolumes,kamajicontrolplanes,machinedeployments", "--all-namespaces", "--output=json"];
  const { stdout } = await promisify(execFile)("kubectl", args, { env, maxBuffer: Infinity });
  const { items } = JSON.parse(stdout) as { items: Item[] };
  const ofKind = (kind: string) => items.filter((item) => item.kind === kind);
  return {
    // A worker's disk belongs to its VM.
    goldens: ofKind("DataVolume").filter(({ metadata }) => !metadata.ownerReferences?.length),
    tenants: ofKind("KamajiControlPlane"),
    pools: ofKind("MachineDeployment"),
  };
}

export const poolsAreReady = ({ pools }: Inventory): boolean =>
  pools.every(({ spec, status }) => (status?.readyReplicas ?? 0) >= (spec?.replicas ?? 0));

export function describeInventory({ goldens, tenants, pools }: Inventory): string {
  const section = (title: string, items: readonly Item[], state: (item: Item) => string) => {
    const names = items.map(({ metadata }) => `${metadata.namespace}/${metadata.name}`);
    const width = Math.max(...names.map((name) => name.length));
    const rows = items.map((item, index) => `  ${names[index]?.padEnd(width)}  ${state(item)}`);
    return rows.length > 0 ? [`${title}:`, ...rows] : [`${title}: none`];
  };
  return [
    ...section("Golden images", goldens, ({ status }) => status?.phase ?? "Pending"),
    ...section("Tenants", tenants, ({ status }) => (status?.ready ? `ready, ${status.version}` : "not ready")),
    ...section(
      "Worker pools",
      pools,
      ({ spec, status }) => `${status?.readyReplicas ?? 0}/${spec?.replicas ?? 0} Machines ready`,
    ),
  ].join("\n");
}
