/** Whether a tenant's API server runs, at the version asked for, where Cluster API can reach it. */
import type { LiveObject } from "../../components/base/kubernetes/live-object";
import { withPrefix } from "../../components/base/values/version";
import { pinnedHostOf } from "../../components/live/endpoint";
import { hasStarted, isServing } from "../../components/live/hibernation";
import { conditionOf, idOf, lastApplied, type Found } from "../../components/live/objects";
import type { LiveTenant } from "../../components/live/tenant";
import { allSubstrates } from "../../components/model/substrate";
import { broken, describeCommand, type StatusFinding, quoted } from "./diagnosis";
import type { Inspection } from "./inspection";

const link = "control-plane";

type Plane = Found<"KamajiControlPlane">;

export function versionsOf(plane: Plane | undefined): { running?: string; wanted?: string } {
  const [running, wanted] = [plane?.status?.version, plane?.spec?.version];
  return { running: running ? withPrefix(running) : undefined, wanted: wanted && withPrefix(wanted) };
}

/** Kamaji neither starts nor deletes a control plane without its DataStore. */
export async function dataStoreProblem({ view }: Inspection, name: string | undefined): Promise<string | undefined> {
  const stores = name ? await view.attempt("DataStore", () => view.list("DataStore")) : undefined;
  if (!stores) return undefined;
  const store = stores.find(({ metadata }) => metadata.name === name);
  if (!store) return `DataStore ${name} does not exist`;
  return store.status?.ready === false ? `DataStore ${name} is not ready` : undefined;
}

export const podsRemedy = ({ metadata }: LiveObject) =>
  `See why its pods are not ready: kubectl -n ${metadata.namespace} describe pods -l kamaji.clastix.io/name=${metadata.name}`;

async function diagnoseDataStore(inspection: Inspection, plane: Plane): Promise<StatusFinding | undefined> {
  const store = await dataStoreProblem(inspection, plane.spec?.dataStoreName);
  return store ? broken(link, `The control plane cannot run: ${store}.`, "Create or mend the DataStore.") : undefined;
}

async function diagnoseUnready(inspection: Inspection, plane: Plane): Promise<StatusFinding> {
  const store = await diagnoseDataStore(inspection, plane);
  if (store) return store;
  const started = hasStarted(plane);
  const readiness = conditionOf(plane, "KamajiControlPlaneIsReady");
  const why = quoted(readiness);
  // Kamaji has no name for the state in which some pods serve while the others are replaced.
  if (started && readiness?.message?.includes("in Unknown status")) {
    const message = "Some of the control plane's pods are restarting, or are not ready.";
    return inspection.clock.pending(readiness?.lastTransitionTime, link, message, podsRemedy(plane));
  }
  if (started && readiness?.message?.includes("in Migrating status")) {
    const to = plane.spec?.dataStoreName;
    const message = `The tenant is read-only while Kamaji moves its data to DataStore ${to}.`;
    const remedy = `To finish the move, or undo one that fails, run: talos-fleet migrate ${idOf(plane)} --datastore ${to}`;
    return inspection.clock.pending(readiness.lastTransitionTime, link, message, remedy);
  }
  if (started) return broken(link, `The control plane is no longer ready${why}`, podsRemedy(plane));
  const inner = inspection.view.find("TenantControlPlane", plane.metadata);
  const lacksAddress =
    inner && plane.spec?.network?.serviceType === "LoadBalancer" && !inner.status?.controlPlaneEndpoint;
  const remedy = inspection.view.lacks("TenantControlPlane", plane.metadata)
    ? `Check that the Kamaji provider runs, and see: ${describeCommand(plane)}`
    : lacksAddress
      ? `Its Service needs an address from a load balancer. See: ${describeCommand({ ...plane, kind: "Service" })}`
      : podsRemedy(plane);
  return inspection.clock.pending(plane.metadata.creationTimestamp, link, "The control plane has not started.", remedy);
}

/** The provider stops at this step, and leaves `ready` and the version as they were. */
async function diagnoseEndpoint({ view, clock }: Inspection, cluster: Found<"Cluster">, plane: Plane) {
  const patched = conditionOf(plane, "InfrastructureClusterPatched");
  if (patched?.status !== "False") return undefined;
  const message =
    "The Kamaji provider has stopped at InfrastructureClusterPatched, so no upgrade finishes, and after one no worker " +
    `is made${quoted(patched)}`;
  if (!(patched.message || patched.reason)?.includes("mismatching")) {
    return clock.pending(patched.lastTransitionTime, link, message, `See: ${describeCommand(plane)}`);
  }
  const pinning = allSubstrates.filter(({ pinsEndpoint }) => pinsEndpoint);
  const reads = pinning.map(({ clusterKind }) => view.attemptGet(clusterKind.kind, cluster.metadata));
  const infrastructure = (await Promise.all(reads)).find(Boolean);
  const pinned = pinnedHostOf(infrastructure);
  const address = infrastructure?.spec?.controlPlaneEndpoint?.host;
  if (pinned === "" && !plane.spec?.network?.ingress) {
    return broken(link, message, `Give its Service the load balancer's address ${address} again.`);
  }
  const host = pinned === undefined ? "the one that it was created with" : pinned || "none";
  return broken(link, message, `Set the tenant's host back to ${host}, and run \`talos-fleet up\`.`);
}

export async function diagnoseControlPlane(
  inspection: Inspection,
  { cluster, controlPlane: plane }: LiveTenant,
): Promise<StatusFinding | undefined> {
  if (!cluster) return undefined;
  const { clock } = inspection;
  const born = cluster.metadata.creationTimestamp;
  if (!plane && cluster.spec?.controlPlaneRef?.kind === "KamajiControlPlane") {
    const remedy = "Run `talos-fleet up`. If it was deleted by hand, its data is erased: restore the DataStore first.";
    return clock.pending(born, link, "The KamajiControlPlane does not exist.", remedy);
  }
  if (plane) {
    const { running, wanted } = versionsOf(plane);
    // The provider admits any version, and only this condition tells that Kamaji did not.
    const created = conditionOf(plane, "TenantControlPlaneCreated");
    if (created?.status === "False") {
      // Kamaji's webhook also refuses a DataStore that does not exist.
      const store = await diagnoseDataStore(inspection, plane);
      if (store) return store;
      const remedy = `Undo the last change${running && running !== wanted ? `: set version back to ${running}, then go up one minor at a time` : ""}.`;
      return broken(link, `Kamaji refused the control plane${quoted(created)}`, remedy);
    }
    const endpoint = await diagnoseEndpoint(inspection, cluster, plane);
    if (endpoint) return endpoint;
    if (!isServing(plane)) return diagnoseUnready(inspection, plane);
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
