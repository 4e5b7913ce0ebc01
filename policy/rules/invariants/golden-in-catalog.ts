import { show } from "../../../components/base/checks/problems";
import { cloneOf } from "../../objects/goldens";
import { anyVersion } from "../../objects/object";
import { bootDiskOf } from "../../objects/volumes";
import { noSettings, stackRule } from "../rule";

export const goldenInCatalog = stackRule({
  name: "golden-in-catalog",
  description: "A cloned golden is in the catalog, because a clone of a missing volume waits for ever.",
  kinds: [anyVersion.KubevirtMachineTemplate],
  settings: noSettings,
  *judge(template, stack) {
    const indirect = bootDiskOf(template)?.indirectSource;
    if (indirect) {
      yield `The boot disk comes from ${indirect.place}, which names no golden. Clone one with source.pvc.`;
    }
    const clone = cloneOf(template, stack);
    if (!clone || clone.golden) return;
    const given = stack.catalog
      ? `among the ${stack.catalog.goldens.length} that the policy config lists in namespace ${stack.catalog.namespace}`
      : "in the policy config, which gives no catalog";
    yield (
      `The boot disk clones ${show(clone.id)}, which is neither in this stack nor ${given}. Add it to ` +
      "catalog.images, in the policy config too if another stack owns the catalog."
    );
  },
});
