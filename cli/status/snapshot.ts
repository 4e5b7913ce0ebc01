/** Everything that `status` looks at. Each kind is listed once, however many tenants there are. */
import type { Address, ListOptions, LiveObject } from "../../components/live/cluster";
import { ClusterError } from "../../components/live/errors";
import type { Inventory, KindName } from "../../components/live/inventory";
import { addressText } from "../../components/live/objects";
import { digText } from "../../components/base/values/data";
import { keys } from "../../components/base/kubernetes/names";
import { groupBy } from "../../operations/common/lists";
import { CannotRun } from "../outcome";
import type { Clock } from "../../operations/status/diagnosis";

const ours = { labelSelector: keys.tenant };
const onlyForEdits = { ...ours, metadataOnly: true };

/** Without these there is nothing to show. */
const essential = { Cluster: {}, KamajiControlPlane: {}, MachineDeployment: { labelSelector: keys.pool }, Machine: {} };

const reads = {
  ...essential,
  TenantControlPlane: {},
  MachineHealthCheck: ours,
  KubevirtMachine: {},
  ProxmoxMachine: {},
  KubevirtMachineTemplate: ours,
  ProxmoxMachineTemplate: ours,
  TalosConfigTemplate: ours,
  DataVolume: {},
  Certificate: ours,
  ClusterResourceSet: ours,
  ClusterResourceSetBinding: {},
  HelmRelease: ours,
  Deployment: ours,
  // The tokens, which the templates hold too. No Secret with a private key has the label.
  Secret: ours,
  KubevirtCluster: onlyForEdits,
  ProxmoxCluster: onlyForEdits,
  Issuer: onlyForEdits,
  ConfigMap: onlyForEdits,
  Service: onlyForEdits,
  Ingress: onlyForEdits,
  Role: onlyForEdits,
  RoleBinding: onlyForEdits,
} satisfies Partial<Record<KindName, ListOptions>>;

/** The tenant that an object belongs to, as `namespace/name`. */
export function tenantOf(object: LiveObject): string | undefined {
  const { namespace, name, labels } = object.metadata;
  const own = object.kind === "Cluster" ? name : undefined;
  const cluster = own ?? labels?.[keys.tenant] ?? digText(object, "spec", "clusterName") ?? labels?.[keys.clusterName];
  // What a tenant has outside its namespace is named after both.
  const home = name.includes(`.${cluster}-`) ? name.split(".")[0] : namespace;
  return cluster && addressText({ namespace: home, name: cluster });
}

export class Snapshot {
  private readonly byName: Map<string, LiveObject>;
  private readonly byTenant: Map<string | undefined, LiveObject[]>;

  /** @param unread Why a kind, or an object of it, could not be read. */
  constructor(
    readonly objects: readonly LiveObject[],
    readonly unread: Map<string, string>,
    readonly clock: Clock,
    readonly cluster: Inventory,
  ) {
    this.byName = new Map(objects.map((object) => [`${object.kind} ${addressText(object.metadata)}`, object]));
    this.byTenant = groupBy(objects, tenantOf);
  }

  find(kind: string, address: Address): LiveObject | undefined {
    return this.byName.get(`${kind} ${addressText(address)}`);
  }

  /** True only if the cluster said so: what could not be read is not absent. */
  lacks(kind: string, address: Address): boolean {
    return Object.hasOwn(reads, kind) && !this.unread.has(kind) && !this.find(kind, address);
  }

  of(tenant: Address, kind?: string): LiveObject[] {
    return (this.byTenant.get(addressText(tenant)) ?? []).filter((object) => !kind || object.kind === kind);
  }

  /** A further read, for something that is already known to be wrong. Undefined if it is refused. */
  async probe<T>(what: string, read: (cluster: Inventory) => Promise<T>): Promise<T | undefined> {
    try {
      return await read(this.cluster);
    } catch (error) {
      if (!(error instanceof ClusterError)) throw error;
      this.unread.set(what, error.message);
      return undefined;
    }
  }

  fetch(kind: KindName, { namespace, name }: Address): Promise<LiveObject | undefined> {
    return this.probe(`a ${kind}`, (cluster) => cluster.get(kind, namespace, name));
  }
}

export async function takeSnapshot(cluster: Inventory, clock: Clock, namespace?: string): Promise<Snapshot> {
  if (!(await cluster.served("Cluster"))) {
    throw new CannotRun("The cluster does not serve Cluster API. Check the context, or run: talos-fleet doctor");
  }
  const unread = new Map<string, string>();
  const lists = Object.entries(reads).map(([kind, options]) =>
    cluster.list(kind as KindName, { ...options, namespace }).catch((error: unknown) => {
      if (!(error instanceof ClusterError) || Object.hasOwn(essential, kind)) throw error;
      unread.set(kind, error.message);
      return [];
    }),
  );
  return new Snapshot((await Promise.all(lists)).flat(), unread, clock, cluster);
}
