/** Reads whole kinds from a management cluster of which nothing is known beforehand, each kind once. */
import { clusterApis, kamajiApis } from "../model/platform/cluster-api";
import { digList, digText } from "../base/values/data";
import { groupOf, kinds } from "../values/kinds";
import type { Kind } from "../base/kubernetes/manifest";
import type { ListOptions, LiveCluster, LiveObject } from "./cluster";
import { ClusterError } from "./errors";

const beside = ({ apiVersion }: Kind, kind: string): Kind => ({ apiVersion, kind });

/** Each kind at the newest version that this library knows. Where that is not served, another is taken. */
export const knownKinds = {
  ...kinds,
  ...clusterApis.v1beta2.kinds,
  KamajiControlPlane: kamajiApis.v1alpha2.kind,
  ClusterResourceSetBinding: beside(clusterApis.v1beta2.kinds.ClusterResourceSet, "ClusterResourceSetBinding"),
  TalosConfig: beside(kinds.TalosConfigTemplate, "TalosConfig"),
  KubevirtMachine: beside(kinds.KubevirtCluster, "KubevirtMachine"),
  ProxmoxMachine: beside(kinds.ProxmoxCluster, "ProxmoxMachine"),
  CDI: beside(kinds.DataVolume, "CDI"),
  DataSource: beside(kinds.DataVolume, "DataSource"),
  StorageProfile: beside(kinds.DataVolume, "StorageProfile"),
  Node: beside(kinds.Service, "Node"),
  ServiceCIDR: beside(kinds.Ingress, "ServiceCIDR"),
  Subnet: { apiVersion: "kubeovn.io/v1", kind: "Subnet" },
  VirtualMachine: { apiVersion: "kubevirt.io/v1", kind: "VirtualMachine" },
  VirtualMachineClusterInstancetype: {
    apiVersion: "instancetype.kubevirt.io/v1beta1",
    kind: "VirtualMachineClusterInstancetype",
  },
  VolumeSnapshotClass: { apiVersion: "snapshot.storage.k8s.io/v1", kind: "VolumeSnapshotClass" },
  CustomResourceDefinition: { apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition" },
};

export type KindName = keyof typeof knownKinds;

/** A view that does not change: make a new one to read again. A read that fails throws `ClusterError`. */
export class Inventory {
  private readonly answers = new Map<string, Promise<unknown>>();

  constructor(readonly live: LiveCluster) {}

  /** Makes a read once, however often it is asked for. */
  once<T>(key: readonly unknown[], read: () => Promise<T>): Promise<T> {
    const id = JSON.stringify(key);
    if (!this.answers.has(id)) this.answers.set(id, read());
    return this.answers.get(id) as Promise<T>;
  }

  private discover(path: string, field: string): Promise<unknown[]> {
    return this.once([path], async () => {
      const found = await this.live.request("GET", path);
      if (found === undefined) throw new ClusterError(`The management cluster has no ${path}.`, 404);
      return digList(found, field);
    });
  }

  /** The API versions under which a kind is served, the server's favourite first. */
  async versionsOf(kind: Kind): Promise<string[]> {
    const group = groupOf(kind);
    if (!group) return [kind.apiVersion];
    const entry = (await this.discover("/apis", "groups")).find((other) => digText(other, "name") === group);
    // Providers share groups, so a group's version need not hold the kind.
    const offers = digList(entry, "versions").map(async (version) => {
      const apiVersion = digText(version, "groupVersion") ?? "";
      const resources = await this.discover(`/apis/${apiVersion}`, "resources");
      return resources.some((resource) => digText(resource, "kind") === kind.kind) ? [apiVersion] : [];
    });
    return (await Promise.all(offers)).flat();
  }

  /** Undefined if it is not installed. */
  async served(name: KindName): Promise<Kind | undefined> {
    const known = knownKinds[name];
    const versions = await this.versionsOf(known);
    const apiVersion = versions.includes(known.apiVersion) ? known.apiVersion : versions[0];
    return apiVersion ? { apiVersion, kind: known.kind } : undefined;
  }

  /** Empty only if the kind is not installed or the cluster says that there are none. */
  list(name: KindName, options: ListOptions = {}): Promise<LiveObject[]> {
    return this.once([name, options], async () => {
      const kind = await this.served(name);
      const found = kind ? await this.live.listIfServed(kind, options) : [];
      if (!found) throw new ClusterError(`The management cluster announces ${name} but does not serve it.`, 404);
      return found;
    });
  }

  get(name: KindName, namespace: string | undefined, objectName: string): Promise<LiveObject | undefined> {
    return this.once([name, namespace, objectName], async () => {
      const kind = await this.served(name);
      return kind && this.live.get(kind, { namespace, name: objectName });
    });
  }

  /** One of a cluster-wide kind, from its list. */
  async named(name: KindName, objectName: string): Promise<LiveObject | undefined> {
    return (await this.list(name)).find(({ metadata }) => metadata.name === objectName);
  }
}
