/** A tenant's addons and controllers, and what is left of a tenant that is being deleted. */
import type { LiveObject } from "../../components/base/kubernetes/live-object";
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { conditionOf, titleOf, type Found } from "../../components/live/objects";
import { watchers } from "../../components/model/pool/deployment";
import { serviceManifests } from "../../components/model/tenant/manifests";
import type { Tenant } from "../../components/model/tenant/resolve";
import { some } from "../common/lists";
import { dataStoreProblem } from "./control-plane";
import { describeCommand, type StatusFinding, first, notice, quoted } from "./diagnosis";
import type { Inspection } from "./inspection";

/** An addon, or a controller that runs for the tenant on the management cluster. */
type Addon = Found<"HelmRelease" | "Deployment">;

const heldBy = ({ metadata }: LiveObject) =>
  `is being deleted, and is held by ${metadata.finalizers?.join(", ") ?? "its dependents"}`;

export function diagnoseAddons({ view, clock }: Inspection, tenant: ClusterRef): StatusFinding | undefined {
  // Most addons cannot become ready in a tenant that has no Node to run them.
  const joined = view.tenant(tenant).machines.filter(({ node }) => node);
  const firstWorker = joined.map(({ object }) => object.metadata.creationTimestamp).sort()[0];
  const diagnose = (object: Addon): StatusFinding | undefined => {
    const { deletionTimestamp, creationTimestamp } = object.metadata;
    const look = `See: ${describeCommand(object)}`;
    if (deletionTimestamp) {
      const remedy = `Flux cannot uninstall from a tenant that does not answer, but lets go of a suspended release. ${look}`;
      const message = `${titleOf(object)} ${heldBy(object)}.`;
      return clock.pending(deletionTimestamp, "addon", message, object.kind === "HelmRelease" ? remedy : look);
    }
    const state = conditionOf(object, "Ready", "Available");
    const since =
      object.kind === "HelmRelease" ? firstWorker && [creationTimestamp, firstWorker].sort()[1] : creationTimestamp;
    if (state?.status !== "False" || !since) return undefined;
    return clock.pending(since, "addon", `${titleOf(object)} is not ready${quoted(state)}`, look);
  };
  const objects = view.of(tenant, "HelmRelease", "Deployment");
  // One that only waits for another is not the cause.
  const waits = (object: Addon) => Number(conditionOf(object, "Ready")?.reason === "DependencyNotReady");
  return first(objects.sort((a, b) => waits(a) - waits(b)).map(diagnose));
}

/** An addon, a controller or a health check that is deleted by hand leaves no trace, so only the files can tell. */
export function diagnoseAbsent({ view }: Inspection, tenant: Tenant, cluster: LiveObject): StatusFinding | undefined {
  if (cluster.metadata.deletionTimestamp) return undefined;
  const checks = tenant.pools.flatMap(watchers).filter(({ metadata }) => view.find("MachineDeployment", metadata));
  const absent = [...checks, ...serviceManifests(tenant)].filter(
    ({ kind, metadata }) => metadata.namespace === cluster.metadata.namespace && view.lacks(kind, metadata),
  );
  if (absent.length === 0) return undefined;
  const message = `The fleet's files have ${some(absent.map(titleOf))}, and the cluster does not.`;
  return notice("not-applied", message, "Run `talos-fleet up`, or `pulumi up --refresh` after a deletion by hand.");
}

/** For a tenant whose Cluster is going or gone. */
export async function diagnoseTeardown(inspection: Inspection, tenant: ClusterRef): Promise<StatusFinding | undefined> {
  const { clock } = inspection;
  const inner = inspection.view.find("TenantControlPlane", tenant);
  if (inner?.metadata.deletionTimestamp) {
    const store = await dataStoreProblem(inspection, inner.spec?.dataStore);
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
  const cluster = inspection.view.find("Cluster", tenant);
  if (cluster) {
    const message = `The tenant is being deleted${quoted(conditionOf(cluster, "Deleting"))}`;
    return clock.pending(cluster.metadata.deletionTimestamp, "teardown", message, `See: ${describeCommand(cluster)}`);
  }
  // A new tenant has its Secrets and certificates before its Cluster, but none of these.
  const orphans = inspection.view.of(tenant, "MachineDeployment", "KamajiControlPlane", "TenantControlPlane");
  if (!orphans[0]) return undefined;
  const message = `The Cluster is gone, but not ${some(orphans.map(titleOf))}.`;
  const remedy = "Run `talos-fleet up` again to finish the deletion.";
  return clock.pending(orphans[0].metadata.deletionTimestamp, "teardown", message, remedy);
}
