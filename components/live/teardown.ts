/** Removes what a tenant leaves once its Cluster is gone. Every wait is bounded, and a failed read is never "gone". */
import type { Kind } from "../base/kubernetes/kind";
import { kinds } from "../base/kubernetes/kinds";
import { isKind, type Live, type LiveObject } from "../base/kubernetes/live-object";
import { keys, secretNames, tenantId, tenantSelector } from "../base/kubernetes/names";
import type { TenantFacts } from "../model/tenant/change-rules";
import { type LiveCluster, poll } from "./cluster";
import { ClusterError } from "./errors";

type Finder = () => Promise<LiveObject[]>;

const describe = ({ kind, metadata }: LiveObject) =>
  `${kind} ${metadata.namespace}/${metadata.name}${metadata.finalizers ? ` (held by ${metadata.finalizers.join(", ")})` : ""}`;

/** The name that Flux gives the HelmChart which it makes beside a release. `status.helmChart` repeats it, but later. */
const helmChartOf = (release: LiveObject): string[] =>
  isKind(release, kinds.HelmRelease) && release.spec?.chart
    ? [`${release.metadata.namespace}-${release.metadata.name}`]
    : [];

class Teardown {
  constructor(
    private readonly live: LiveCluster,
    private readonly tenant: TenantFacts,
    private readonly warn: (message: string) => void,
  ) {}

  private ours(...ofKinds: Kind[]): Finder {
    const { live, tenant } = this;
    return async () =>
      (await Promise.all(ofKinds.map((kind) => live.list(kind, tenant.namespace, tenantSelector(tenant))))).flat();
  }

  /** What the tenant's own controllers made. */
  private made<K extends typeof kinds.Service | typeof kinds.DataVolume>(
    kind: K,
    wanted: (object: Live<K>) => boolean,
  ): Finder {
    const { namespace, name } = this.tenant;
    return async () => (await this.live.list(kind, namespace, { [keys.clusterName]: name })).filter(wanted);
  }

  private named(kind: Kind, ...names: string[]): Finder {
    const { namespace } = this.tenant;
    return async () =>
      (await Promise.all(names.map((name) => this.live.get(kind, { namespace, name })))).filter((o) => o !== undefined);
  }

  /** Deletes what is found, and returns what is still there when the time is up. */
  private async remove(find: Finder): Promise<LiveObject[]> {
    let left = await find();
    if (left.length === 0) return left;
    await Promise.all(left.map((object) => this.live.delete(object, object.metadata)));
    await poll(this.tenant.teardown.seconds, async () => ((left = await find()).length === 0 ? true : undefined));
    return left;
  }

  private async clearFinalizers(objects: LiveObject[]): Promise<void> {
    await Promise.all(
      objects.map((object) => this.live.patch(object, object.metadata, { metadata: { finalizers: null } })),
    );
  }

  /** Flux skips the uninstall of a suspended release, which could never finish on a tenant with no API. */
  async addons(): Promise<LiveObject[]> {
    const find = this.ours(kinds.HelmRelease);
    const releases = await find();
    await Promise.all(
      releases.map((release) => this.live.patch(kinds.HelmRelease, release.metadata, { spec: { suspend: true } })),
    );
    // Flux also leaves such a release's HelmChart. Only the release tells a later run of it, so the chart goes first.
    const charts = releases.flatMap(helmChartOf);
    const mayDeleteCharts = await this.deleteCharts(charts);
    const left = await this.releases(find);
    // A reconciliation that was under way can have made one again.
    return mayDeleteCharts ? [...left, ...(await this.remove(this.named(kinds.HelmChart, ...charts)))] : left;
  }

  /** False if the right is missing, which costs only some clutter and must not hold up the tenant's deletion. */
  private async deleteCharts(names: string[]): Promise<boolean> {
    const { namespace } = this.tenant;
    try {
      const charts = await this.named(kinds.HelmChart, ...names)();
      await Promise.all(charts.map((chart) => this.live.delete(chart, chart.metadata)));
      return true;
    } catch (error) {
      if (!(error instanceof ClusterError && error.status === 403)) throw error;
      this.warn(
        `The HelmCharts of ${tenantId(this.tenant)} are left, for lack of the rights get and delete on helmcharts. ` +
          `To delete them, run: kubectl -n ${namespace} delete helmcharts.source.toolkit.fluxcd.io ${names.join(" ")}`,
      );
      return false;
    }
  }

  private async releases(find: Finder): Promise<LiveObject[]> {
    const stuck = await this.remove(find);
    if (stuck.length === 0) return stuck;
    this.warn(`Clearing the finalizers of addons that did not finish deleting: ${stuck.map(describe).join(", ")}.`);
    await this.clearFinalizers(stuck);
    return this.remove(find);
  }

  /** Kamaji needs its datastore Secret until it has erased the tenant's data, and then may fail to let go of it. */
  async controlPlane(): Promise<LiveObject[]> {
    const { dataStore, talosCa, signer } = secretNames(this.tenant);
    const left = [
      ...(await this.remove(this.ours(...this.tenant.teardown.owned, kinds.TalosConfigTemplate))),
      ...(await this.remove(this.named(kinds.TenantControlPlane, this.tenant.name))),
    ];
    if (left.length > 0) return left;
    await this.clearFinalizers(await this.named(kinds.Secret, dataStore)());
    // cert-manager leaves its Secrets behind, and a later tenant of this name would inherit the CA.
    return this.remove(this.named(kinds.Secret, dataStore, talosCa, signer));
  }

  loadBalancers(): Promise<LiveObject[]> {
    return this.remove(this.made(kinds.Service, (service) => service.spec?.type === "LoadBalancer"));
  }

  /** A worker's disks, its extra ones too, have an owner and go with it. The rest are the tenant's data. */
  async volumes(): Promise<LiveObject[]> {
    const find = this.made(kinds.DataVolume, ({ metadata }) => !metadata.ownerReferences?.length);
    if (this.tenant.teardown.deleteVolumes) return this.remove(find);
    const kept = await find();
    if (kept.length > 0) {
      const { namespace, name } = this.tenant;
      this.warn(
        `The data volumes of ${tenantId(this.tenant)} are kept: ${kept.map(({ metadata }) => metadata.name).join(", ")}. ` +
          `To delete them, run: kubectl -n ${namespace} delete datavolumes -l ${keys.clusterName}=${name}`,
      );
    }
    return [];
  }
}

/** Throws if anything is left that should have gone. It can be run again. */
export async function tearDown(live: LiveCluster, tenant: TenantFacts, warn: (message: string) => void): Promise<void> {
  if (await live.get(tenant.teardown.cluster, tenant)) {
    warn(`Cluster ${tenantId(tenant)} was retained, so its addons, load balancers and volumes are left as they are.`);
    return;
  }
  const steps = new Teardown(live, tenant, warn);
  const left = (
    await Promise.all([steps.addons(), steps.controlPlane(), steps.loadBalancers(), steps.volumes()])
  ).flat();
  if (left.length > 0) {
    throw new Error(
      `Tenant ${tenantId(tenant)} is deleted, but these remain: ${left.map(describe).join(", ")}. See why their ` +
        "controllers do not let go, then run again.",
    );
  }
}
