import { show } from "../../../components/base/checks/problems";
import { parseImage } from "../../objects/images";
import { anyVersion } from "../../objects/object";
import { Pool } from "../../objects/pool";
import { noSettings, stackRule } from "../rule";

export const kubeletMatchesPool = stackRule({
  name: "kubelet-matches-pool",
  description:
    "The kubelet image has the MachineDeployment's version, because Cluster API checks and reports that version " +
    "while workers run the image.",
  kinds: [anyVersion.MachineDeployment],
  settings: noSettings,
  *judge(deployment, stack) {
    const pool = new Pool(deployment, stack);
    const { version } = pool;
    if (deployment.leavesAlone(pool.machineSpec.at("version"))) return;
    for (const { facts, whole } of pool.configSources) {
      const image = facts.kubeletImage;
      if (!version) yield "It gives no Kubernetes version. Set spec.template.spec.version to the kubelet's.";
      else if (image) {
        // Sidero Labs publishes each kubelet in three sizes.
        if (parseImage(image)?.tag?.replace(/-(fat|slim)$/, "") === version) continue;
        yield `Its version is ${show(version)}, but the kubelet image is ${show(image)}. Give both the same version.`;
      } else if (whole) {
        yield (
          `Its version is ${show(version)}, but the machine config names no kubelet image, so workers would run ` +
          "the default of their Talos. Set machine.kubelet.image."
        );
      }
    }
  },
});
