/** Finds and removes a throwaway tenant without Pulumi, whose state a killed run leaves short of the cluster. */
import { type KindName, knownKinds } from "../../components/base/kubernetes/kinds";
import type { LiveObject } from "../../components/base/kubernetes/live-object";
import { keys } from "../../components/base/kubernetes/names";
import { type LiveCluster, poll } from "../../components/live/cluster";
import { ClusterError } from "../../components/live/errors";
import { LiveView } from "../../components/live/view";
import { atVersion, stackOf, titleOf } from "../../components/live/objects";
import { tearDown } from "../../components/live/teardown";
import { allSubstrates } from "../../components/model/substrate";
import { tenantFacts } from "../../components/model/tenant/change-rules";
import type { Tenant } from "../../components/model/tenant/resolve";

/** Every kind that a stack writes for a tenant with no optional addon, or for a golden. */
const written: readonly KindName[] = [
  ...(["Cluster", "KamajiControlPlane", "ClusterResourceSet", "DataVolume"] as const),
  ...(["MachineDeployment", "MachineHealthCheck", "TalosConfigTemplate"] as const),
  ...allSubstrates.flatMap(({ clusterKind, machineTemplateKind }) => [clusterKind.kind, machineTemplateKind.kind]),
  ...(["Certificate", "Issuer", "Secret", "ConfigMap", "HelmRelease", "HelmRepository", "WorkloadMonitor"] as const),
  ...(["Deployment", "ServiceAccount", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"] as const),
];

export class Sweep {
  /** @param owner Only what this `project/stack` applied is touched. */
  constructor(
    private readonly live: LiveCluster,
    private readonly owner: string,
    private readonly tenant: Tenant,
    private readonly patienceSeconds: number,
  ) {}

  /** What is there now, in any namespace, since an earlier run may have used another. */
  async find(): Promise<LiveObject[]> {
    const cluster = new LiveView(this.live);
    const { name } = this.tenant.controlPlane.cluster;
    const labelled = (among: readonly KindName[], labelSelector: string) =>
      among.map((kind) => cluster.list(kind, { labelSelector, metadataOnly: true }));
    const applied = await Promise.all([
      ...labelled(written, `${keys.tenant}=${name}`),
      ...labelled(["DataVolume", "Role", "RoleBinding"], keys.golden),
    ]);
    const hosted = await cluster.list("TenantControlPlane", { metadataOnly: true });
    return [
      ...applied.flat().filter((object) => stackOf(object) === this.owner),
      ...hosted.filter(({ metadata }) => metadata.name === name),
    ];
  }

  private async remove(wanted: (object: LiveObject) => boolean): Promise<void> {
    const found = (await this.find()).filter(wanted);
    await Promise.all(found.map((object) => this.live.delete(object, object.metadata)));
    const exists = (object: LiveObject) =>
      this.live.get(atVersion(knownKinds[object.kind], object.apiVersion), object.metadata);
    await poll(this.patienceSeconds, async () =>
      (await Promise.all(found.map(exists))).some(Boolean) ? undefined : true,
    );
  }

  /** Returns what is still there when the time is up. */
  async run(): Promise<string[]> {
    const { controlPlane } = this.tenant;
    const found = await this.find();
    const homes = found.filter(({ kind }) => !/Role|DataVolume/.test(kind)).map(({ metadata }) => metadata.namespace!);
    // As in an ordinary deletion, the Cluster goes first, so that Cluster API orders the rest.
    await this.remove(({ kind }) => kind === "Cluster");
    // cert-manager would issue again the Secrets that teardown deletes.
    await this.remove(({ kind }) => kind === "Certificate");
    const facts = tenantFacts(controlPlane);
    const teardown = { ...facts.teardown, deleteVolumes: true, seconds: this.patienceSeconds };
    const stuck: string[] = [];
    for (const namespace of new Set([controlPlane.cluster.namespace, ...homes])) {
      await tearDown(this.live, { ...facts, namespace, teardown }, () => undefined).catch((error: Error) => {
        if (error instanceof ClusterError) throw error;
        stuck.push(error.message);
      });
    }
    await this.remove(({ metadata }) => !metadata.deletionTimestamp);
    const left = (await this.find()).map(titleOf);
    return left.length > 0 ? left : stuck;
  }
}
