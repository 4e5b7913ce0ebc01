/** What a pool's own settings add to a worker's machine config. A setting that is not in use adds nothing. */
import { exactly } from "../../base/kubernetes/exact";
import { deepMerge, unlessEmpty } from "../../base/values/data";
import { kubeletGates } from "../control-plane/gates";
import type { KubeletSection, MachineConfig, MainDocument } from "../platform/talos-config";
import { mountsOf } from "./mounts";
import type { Pool } from "./resolve";

export function withNodeSettings([main, ...others]: MachineConfig, pool: Pool): MachineConfig {
  const { interfaces, nodeSubnets } = pool.machine;
  const { disks, documents, extraMounts } = mountsOf(pool.machine);
  const { kubelet, network } = main.machine;
  const added = { ...pool.kubeletConfig, registerWithTaints: unlessEmpty(pool.taints) };
  const featureGates = unlessEmpty(kubeletGates(pool.cluster, pool.version));
  const machine = exactly<MainDocument["machine"]>()({
    ...main.machine,
    network: { ...network, interfaces },
    nodeLabels: unlessEmpty(pool.labels.own),
    sysctls: unlessEmpty(pool.sysctls),
    disks,
    kubelet: {
      ...kubelet,
      nodeIP: nodeSubnets && { validSubnets: nodeSubnets },
      extraMounts,
      extraConfig: deepMerge({ ...kubelet.extraConfig, featureGates }, added) as KubeletSection["extraConfig"],
    },
  });
  return [{ ...main, machine }, ...others, ...documents];
}
