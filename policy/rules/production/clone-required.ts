import { show } from "../../../components/base/checks/problems";
import { anyVersion } from "../../objects/object";
import { bootDiskOf } from "../../objects/volumes";
import { noSettings, objectRule } from "../rule";

export const cloneRequired = objectRule({
  name: "clone-required",
  description:
    "KubeVirt workers clone a golden, because a worker that imports its disk is slow to start and cannot start at all " +
    "while the Image Factory is down.",
  kinds: [anyVersion.KubevirtMachineTemplate],
  settings: noSettings,
  *judge(template) {
    const disk = bootDiskOf(template);
    if (disk?.isClone || template.leavesSpecAlone) return;
    const source = disk?.source.keys()[0];
    yield (
      `The boot disk ${source ? `has the source ${show(source)}` : "is not a clone"}. Add its Talos version and ` +
      "schematicID to the catalog and set the pool's osImage to {builtin: {}}, which replaces its workers."
    );
  },
});
