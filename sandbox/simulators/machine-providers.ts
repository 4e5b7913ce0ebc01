import { childOf, ownerOf, type KubeObject, type Metadata } from "../kube/objects";
import type { Store } from "../kube/store";
import type { DataVolume } from "./cdi";
import type { Simulator, World } from "./loop";

export type Machine = KubeObject<{ clusterName: string; bootstrap?: { dataSecretName?: string } }>;

export type InfrastructureMachine = KubeObject<
  {
    providerID?: string;
    virtualMachineTemplate?: { spec?: { dataVolumeTemplates?: { metadata: Metadata; spec: DataVolume["spec"] }[] } };
  },
  { ready?: boolean }
>;

export function machineOf(vm: InfrastructureMachine, store: Store): Machine | undefined {
  const owner = ownerOf(vm, "Machine");
  return owner && store.get("Machine", vm.metadata.namespace, owner.name);
}

function awaitsStart(vm: InfrastructureMachine, { store, faults }: World): boolean {
  const machine = machineOf(vm, store);
  return !vm.status?.ready && !!machine?.spec?.bootstrap?.dataSecretName && !faults.hit("machine-stalls", machine);
}

async function powerOn(vm: InfrastructureMachine, providerID: string, store: Store): Promise<void> {
  await store.setStatus(await store.patch(vm, { spec: { providerID } }), { ready: true });
}

/** The KubeVirt provider and KubeVirt in one: a VM starts once it has its config and its disks. */
export const kubevirtMachines: Simulator<InfrastructureMachine> = {
  kind: "KubevirtMachine",
  async reconcile(vm, world) {
    if (!awaitsStart(vm, world)) return;
    const { store, versions } = world;
    const templates = vm.spec?.virtualMachineTemplate?.spec?.dataVolumeTemplates ?? [];
    const disks = await Promise.all(
      templates.map(async ({ metadata: { name, labels, annotations }, spec }) => {
        const metadata = { ...childOf(vm, `${vm.metadata.name}-${name}`), labels, annotations };
        const disk = { apiVersion: versions.get("DataVolume") ?? "", kind: "DataVolume", metadata, spec };
        return store.get<DataVolume>(disk.kind, metadata.namespace, metadata.name) ?? store.ensure<DataVolume>(disk);
      }),
    );
    if (disks.every((disk) => disk.status?.phase === "Succeeded"))
      await powerOn(vm, `kubevirt://${vm.metadata.name}`, store);
  },
};

/** The Proxmox provider: a VM starts once it has its config. */
export const proxmoxMachines: Simulator<InfrastructureMachine> = {
  kind: "ProxmoxMachine",
  async reconcile(vm, world) {
    if (awaitsStart(vm, world)) await powerOn(vm, `proxmox://${vm.metadata.uid}`, world.store);
  },
};
