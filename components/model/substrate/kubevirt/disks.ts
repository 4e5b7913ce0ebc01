/** Reads the disks of KubeVirt workers back from the objects that describe them. */
import type { VirtualMachineSpec } from "../../../base/kubernetes/groups/kubevirt";
import { kinds } from "../../../base/kubernetes/kinds";
import { isKind } from "../../../base/kubernetes/live-object";
import type { Manifest } from "../../../base/kubernetes/manifest";
import { diskOf } from "../../catalog/disk";
import type { SubstrateDisks } from "../substrate";

/** The VM's spec in a KubevirtMachineTemplate, a KubevirtMachine or a VirtualMachine. */
export function vmSpecOf(object: Manifest): VirtualMachineSpec | undefined {
  if (isKind(object, kinds.KubevirtMachineTemplate)) return object.spec?.template?.spec?.virtualMachineTemplate?.spec;
  if (isKind(object, kinds.KubevirtMachine)) return object.spec?.virtualMachineTemplate?.spec;
  return isKind(object, kinds.VirtualMachine) ? object.spec : undefined;
}

export const disks: SubstrateDisks = {
  vmKinds: [kinds.VirtualMachine],
  of: (object) =>
    (vmSpecOf(object)?.dataVolumeTemplates ?? []).map((volume) => diskOf(volume, object.metadata.namespace)),
  volumeName: (machine, disk) => `${machine}-${disk.name}`,
};
