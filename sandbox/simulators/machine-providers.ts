import { ignoring } from "../kube/client";
import { childOf, CLUSTER_LABEL, condition, ownerOf, type KubeObject, type Secret } from "../kube/objects";
import type { Store } from "../kube/store";
import { usableAddresses, type AddressPool } from "./address-pool";
import type { Cluster } from "./adoption";
import type { DataVolume } from "./cdi";
import { podRefusal, vmRefusal, type InstanceType, type VirtualMachineSpec } from "./kubevirt";
import type { Simulator, World } from "./loop";

export type Machine = KubeObject<{ clusterName: string; bootstrap?: { dataSecretName?: string } }>;

export type InfrastructureMachine = KubeObject<
  {
    providerID?: string;
    virtualMachineTemplate?: { spec?: VirtualMachineSpec };
    network?: { additionalDevices?: { ipv4PoolRef?: { kind: string; name: string } }[] };
  },
  { ready?: boolean }
>;

type InfrastructureCluster = KubeObject<{ ipv4Config?: AddressPool }, { ready?: boolean }>;

const INSTANCE_TYPE = "VirtualMachineClusterInstancetype";
const RETRY_MILLISECONDS = 3000;

export function machineOf(vm: InfrastructureMachine, store: Store): Machine | undefined {
  const owner = ownerOf(vm, "Machine");
  return owner && store.get("Machine", vm.metadata.namespace, owner.name);
}

/** The VM's infrastructure cluster, if the VM is yet to start and both that cluster and its config are ready. */
function readyToStart(vm: InfrastructureMachine, { store, faults }: World): InfrastructureCluster | undefined {
  const machine = machineOf(vm, store);
  if (vm.status?.ready || !machine?.spec || faults.hit("machine-stalls", machine)) return undefined;
  const { namespace } = vm.metadata;
  const { clusterName, bootstrap } = machine.spec;
  if (!store.get<Secret>("Secret", namespace, bootstrap?.dataSecretName ?? "")?.data?.value) return undefined;
  const name = store.get<Cluster>("Cluster", namespace, clusterName)?.spec?.infrastructureRef?.name ?? "";
  const cluster = store.get<InfrastructureCluster>(vm.kind.replace(/Machine$/, "Cluster"), namespace, name);
  return cluster?.status?.ready ? cluster : undefined;
}

async function refuse(vm: InfrastructureMachine, reason: string, message: string, store: Store): Promise<void> {
  await store.setStatus(vm, { conditions: [condition(vm, "VMProvisioned", false, reason, message)] });
}

/** The first of these API paths that leads nowhere. The sandbox does not install their kinds, so none is watched. */
async function firstMissing(paths: string[], { store, lookAgain }: World): Promise<string | undefined> {
  for (const path of paths) {
    if (await store.client.call("GET", path).catch(ignoring(404))) continue;
    lookAgain(RETRY_MILLISECONDS);
    return path;
  }
  return undefined;
}

const attachmentsOf = ({ metadata, spec }: InfrastructureMachine) =>
  (spec?.virtualMachineTemplate?.spec?.template?.spec?.networks ?? []).flatMap(({ multus }) => {
    if (!multus) return [];
    const [name, namespace = metadata.namespace] = multus.networkName.split("/").reverse();
    return [`/apis/k8s.cni.cncf.io/v1/namespaces/${namespace}/network-attachment-definitions/${name}`];
  });

const addressPoolsOf = ({ metadata, spec }: InfrastructureMachine) =>
  (spec?.network?.additionalDevices ?? []).flatMap(({ ipv4PoolRef: pool }) => {
    if (!pool) return [];
    const scope = pool.kind === "InClusterIPPool" ? `namespaces/${metadata.namespace}/` : "";
    return [`/apis/ipam.cluster.x-k8s.io/v1alpha2/${scope}${pool.kind.toLowerCase()}s/${pool.name}`];
  });

async function powerOn(vm: InfrastructureMachine, providerID: string, store: Store): Promise<void> {
  await store.setStatus(await store.patch(vm, { spec: { providerID } }), { ready: true, conditions: null });
}

/** The KubeVirt provider and KubeVirt in one: a VM that both accept starts once it has its config and its disks. */
export function kubevirtMachines(): Simulator<InfrastructureMachine> {
  /** A VM's spec never changes, so the API server is asked about its pod only once. */
  const podRefusals = new Map<string | undefined, string | undefined>();
  return {
    kind: "KubevirtMachine",
    reads: [INSTANCE_TYPE],
    async reconcile(vm, world) {
      if (!readyToStart(vm, world)) return;
      const { store, versions } = world;
      const wanted = vm.spec?.virtualMachineTemplate?.spec ?? {};
      const { uid, labels } = vm.metadata;
      if (!podRefusals.has(uid))
        podRefusals.set(uid, await podRefusal(wanted, labels?.[CLUSTER_LABEL] ?? "", store.client));
      const type = store.get<InstanceType>(INSTANCE_TYPE, undefined, wanted.instancetype?.name ?? "");
      const refusal = vmRefusal(wanted, type) ?? podRefusals.get(uid);
      if (refusal) return refuse(vm, "VMCreateFailed", refusal, store);
      const missing = await firstMissing(attachmentsOf(vm), world);
      if (missing) return refuse(vm, "VMCreateFailed", `${missing} does not exist`, store);

      const disks = await Promise.all(
        (wanted.dataVolumeTemplates ?? []).map(async ({ metadata: { name, labels, annotations }, spec }) => {
          const metadata = { ...childOf(vm, `${vm.metadata.name}-${name}`), labels, annotations };
          const disk = { apiVersion: versions.get("DataVolume") ?? "", kind: "DataVolume", metadata, spec };
          return store.get<DataVolume>(disk.kind, metadata.namespace, metadata.name) ?? store.ensure<DataVolume>(disk);
        }),
      );
      if (disks.every((disk) => disk.status?.phase === "Succeeded"))
        await powerOn(vm, `kubevirt://${vm.metadata.name}`, store);
    },
  };
}

/** The Proxmox provider: a VM starts once it has its config and an address, which it keeps until it is gone. */
export function proxmoxMachines(): Simulator<InfrastructureMachine> {
  const addressed = new Set<string | undefined>();
  return {
    kind: "ProxmoxMachine",
    async reconcile(vm, world) {
      const cluster = readyToStart(vm, world);
      if (!cluster) return;
      const { store } = world;
      const { namespace, labels, uid } = vm.metadata;
      const missing = await firstMissing(addressPoolsOf(vm), world);
      // The VMs of a pass are reconciled side by side, so nothing is awaited between counting addresses and taking one.
      const taken = store
        .list(vm.kind)
        .filter(({ metadata }) => metadata.uid !== uid && addressed.has(metadata.uid))
        .filter(({ metadata }) => metadata.namespace === namespace)
        .filter(({ metadata }) => metadata.labels?.[CLUSTER_LABEL] === labels?.[CLUSTER_LABEL]);
      const pool = cluster.spec?.ipv4Config;
      if (pool && taken.length >= usableAddresses(pool))
        return refuse(vm, "WaitingForStaticIPAllocation", "Every address of the ProxmoxCluster is in use", store);
      if (missing) return refuse(vm, "WaitingForStaticIPAllocation", `${missing} does not exist`, store);
      addressed.add(uid);
      await powerOn(vm, `proxmox://${uid}`, store);
    },
  };
}
