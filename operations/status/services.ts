/** A tenant's addons and controllers, and what is left of a tenant that is being deleted. */
import type { LiveObject } from "../../components/live/cluster";
import { conditionOf, titleOf } from "../../components/live/objects";
import { watchers } from "../../components/model/pool/deployment";
import { serviceManifests } from "../../components/model/tenant/manifests";
import type { Tenant } from "../../components/model/tenant/resolve";
import { dig, digText } from "../../components/base/values/data";
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { some } from "../common/lists";
import { dataStoreProblem } from "./control-plane";
import { describeCommand, type Diagnosis, first, notice, quoted } from "./diagnosis";
import type { Snapshot } from "../../cli/status/snapshot";

const heldBy = ({ metadata }: LiveObject) =>
  `is being deleted, and is held by ${metadata.finalizers?.join(", ") ?? "its dependents"}`;

export function diagnoseAddons(snapshot: Snapshot, tenant: ClusterRef): Diagnosis | undefined {
  // Most addons cannot become ready in a tenant that has no Node to run them.
  const joined = snapshot.of(tenant, "Machine").filter((machine) => dig(machine, "status", "nodeRef"));
  const firstWorker = joined.map(({ metadata }) => metadata.creationTimestamp).sort()[0];
  const diagnose = (object: LiveObject): Diagnosis | undefined => {
    const { deletionTimestamp, creationTimestamp } = object.metadata;
    const look = `See: ${describeCommand(object)}`;
    if (deletionTimestamp) {
      const remedy = `Flux cannot uninstall from a tenant that does not answer, but lets go of a suspended release. ${look}`;
      const message = `${titleOf(object)} ${heldBy(object)}.`;
      return snapshot.clock.pending(deletionTimestamp, "addon", message, object.kind === "HelmRelease" ? remedy : look);
    }
    const state = conditionOf(object, "Ready", "Available");
    const since =
      object.kind === "HelmRelease" ? firstWorker && [creationTimestamp, firstWorker].sort()[1] : creationTimestamp;
    if (state?.status !== "False" || !since) return undefined;
    return snapshot.clock.pending(since, "addon", `${titleOf(object)} is not ready${quoted(state)}`, look);
  };
  const objects = [...snapshot.of(tenant, "HelmRelease"), ...snapshot.of(tenant, "Deployment")];
  // One that only waits for another is not the cause.
  const waits = (object: LiveObject) => Number(conditionOf(object, "Ready")?.reason === "DependencyNotReady");
  return first(objects.sort((a, b) => waits(a) - waits(b)).map(diagnose));
}

/** An addon, a controller or a health check that is deleted by hand leaves no trace, so only the files can tell. */
export function diagnoseAbsent(snapshot: Snapshot, tenant: Tenant, cluster: LiveObject): Diagnosis | undefined {
  if (cluster.metadata.deletionTimestamp) return undefined;
  const checks = tenant.pools.flatMap(watchers).filter(({ metadata }) => snapshot.find("MachineDeployment", metadata));
  const absent = [...checks, ...serviceManifests(tenant)].filter(
    ({ kind, metadata }) => metadata.namespace === cluster.metadata.namespace && snapshot.lacks(kind, metadata),
  );
  if (absent.length === 0) return undefined;
  const message = `The fleet's files have ${some(absent.map(titleOf))}, and the cluster does not.`;
  return notice("not-applied", message, "Run `talos-fleet up`, or `pulumi up --refresh` after a deletion by hand.");
}

/** For a tenant whose Cluster is going or gone. */
export async function diagnoseTeardown(snapshot: Snapshot, tenant: ClusterRef): Promise<Diagnosis | undefined> {
  const { clock } = snapshot;
  const inner = snapshot.find("TenantControlPlane", tenant);
  if (inner?.metadata.deletionTimestamp) {
    const store = await dataStoreProblem(snapshot, digText(inner, "spec", "dataStore"));
    const remedy = store
      ? `${store}. Restore it, so that Kamaji can erase the tenant's data.`
      : "Read Kamaji's log. Clearing the finalizer by hand would leave the tenant's data in the DataStore.";
    return clock.pending(
      inner.metadata.deletionTimestamp,
      "control-plane",
      `${titleOf(inner)} ${heldBy(inner)}.`,
      remedy,
    );
  }
  const cluster = snapshot.find("Cluster", tenant);
  if (cluster) {
    const message = `The tenant is being deleted${quoted(conditionOf(cluster, "Deleting"))}`;
    return clock.pending(cluster.metadata.deletionTimestamp, "teardown", message, `See: ${describeCommand(cluster)}`);
  }
  // A new tenant has its Secrets and certificates before its Cluster, but none of these.
  const orphans = ["MachineDeployment", "KamajiControlPlane", "TenantControlPlane"].flatMap((kind) =>
    snapshot.of(tenant, kind),
  );
  if (!orphans[0]) return undefined;
  const message = `The Cluster is gone, but not ${some(orphans.map(titleOf))}.`;
  const remedy = "Run `talos-fleet up` again to finish the deletion.";
  return clock.pending(orphans[0].metadata.deletionTimestamp, "teardown", message, remedy);
}
