import { cloneSizeProblem } from "../../../components/model/catalog/rules";
import { knownCloneOf } from "../../objects/goldens";
import { anyVersion } from "../../objects/object";
import { noSettings, stackRule } from "../rule";

export const diskFitsGolden = stackRule({
  name: "disk-fits-golden",
  description: "A cloned disk is at least its golden's size, because CDI never finishes a smaller clone.",
  kinds: [anyVersion.KubevirtMachineTemplate],
  settings: noSettings,
  *judge(template, stack) {
    const { disk, golden } = knownCloneOf(template, stack) ?? {};
    // A clone with no size takes its golden's.
    if (disk?.size && golden?.size) yield cloneSizeProblem(disk.size, golden.size);
  },
});
