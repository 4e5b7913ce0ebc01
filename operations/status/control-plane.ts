/** Whether a tenant's API server runs, at the version asked for, where Cluster API can reach it. */
import type { LiveObject } from "../../components/live/cluster";
import { conditionOf, lastApplied, referenceAt } from "../../components/live/objects";
import { dig, digText } from "../../components/base/values/data";
import { withPrefix } from "../../components/base/values/version";
import { broken, describeCommand, type Diagnosis, quoted } from "./diagnosis";
import type { Snapshot } from "../../cli/status/snapshot";

const link = "control-plane";

export function planeOf(snapshot: Snapshot, cluster: LiveObject): LiveObject | undefined {
  const reference = referenceAt(cluster, "spec", "controlPlaneRef");
  return reference && snapshot.find(reference.kind, reference);
}

export function versionsOf(plane: LiveObject | undefined): { running?: string; wanted?: string } {
  const [running, wanted] = ["status", "spec"].map((part) => digText(plane, part, "version"));
  return { running: running ? withPrefix(running) : undefined, wanted: wanted && withPrefix(wanted) };
}

/** Kamaji neither starts nor deletes a control plane without its DataStore. */
export async function dataStoreProblem(snapshot: Snapshot, name: string | undefined): Promise<string | undefined> {
  const stores = name ? await snapshot.probe("DataStore", (cluster) => cluster.list("DataStore")) : undefined;
  if (!stores) return undefined;
  const store = stores.find(({ metadata }) => metadata.name === name);
  if (!store) return `DataStore ${name} does not exist`;
  return dig(store, "status", "ready") === false ? `DataStore ${name} is not ready` : undefined;
}

const podsRemedy = ({ metadata }: LiveObject) =>
  `See why its pods are not ready: kubectl -n ${metadata.namespace} describe pods -l kamaji.clastix.io/name=${metadata.name}`;

async function diagnoseUnready(snapshot: Snapshot, plane: LiveObject): Promise<Diagnosis> {
  const store = await dataStoreProblem(snapshot, digText(plane, "spec", "dataStoreName"));
  if (store) return broken(link, `The control plane cannot run: ${store}.`, "Create or mend the DataStore.");
  const started =
    dig(plane, "status", "initialized") ?? dig(plane, "status", "initialization", "controlPlaneInitialized");
  const why = quoted(conditionOf(plane, "KamajiControlPlaneIsReady"));
  if (started === true) return broken(link, `The control plane is no longer ready${why}`, podsRemedy(plane));
  const inner = snapshot.find("TenantControlPlane", plane.metadata);
  const lacksAddress =
    inner &&
    digText(plane, "spec", "network", "serviceType") === "LoadBalancer" &&
    !dig(inner, "status", "controlPlaneEndpoint");
  const remedy = snapshot.lacks("TenantControlPlane", plane.metadata)
    ? `Check that the Kamaji provider runs, and see: ${describeCommand(plane)}`
    : lacksAddress
      ? `Its Service needs an address from a load balancer. See: ${describeCommand({ ...plane, kind: "Service" })}`
      : podsRemedy(plane);
  return snapshot.clock.pending(plane.metadata.creationTimestamp, link, "The control plane has not started.", remedy);
}

export async function diagnoseControlPlane(snapshot: Snapshot, cluster: LiveObject): Promise<Diagnosis | undefined> {
  const { clock } = snapshot;
  const born = cluster.metadata.creationTimestamp;
  const plane = planeOf(snapshot, cluster);
  if (!plane && referenceAt(cluster, "spec", "controlPlaneRef")?.kind === "KamajiControlPlane") {
    const remedy = "Run `talos-fleet up`. If it was deleted by hand, its data is erased: restore the DataStore first.";
    return clock.pending(born, link, "The KamajiControlPlane does not exist.", remedy);
  }
  if (plane) {
    const { running, wanted } = versionsOf(plane);
    // The provider admits any version, and only this condition tells that Kamaji did not.
    const created = conditionOf(plane, "TenantControlPlaneCreated");
    if (created?.status === "False") {
      const remedy = `Undo the last change${running && running !== wanted ? `: set version back to ${running}, then go up one minor at a time` : ""}.`;
      return broken(link, `Kamaji refused the control plane${quoted(created)}`, remedy);
    }
    const ready = dig(plane, "status", "ready") ?? conditionOf(plane, "KamajiControlPlaneIsReady")?.status === "True";
    if (ready !== true) return diagnoseUnready(snapshot, plane);
    if (running !== wanted) {
      const message = `The control plane has not finished going from ${running} to ${wanted}, and no worker is made until it has.`;
      return clock.pending(lastApplied(plane) ?? born, link, message, podsRemedy(plane));
    }
  }
  const probe = conditionOf(cluster, "RemoteConnectionProbe");
  if (probe?.status !== "False") return undefined;
  const remedy = `Check its pods, and any network policy between Cluster API and port 6443. See: ${describeCommand(cluster)}`;
  return clock.pending(born, link, `Cluster API cannot reach the tenant's API server${quoted(probe)}`, remedy);
}
