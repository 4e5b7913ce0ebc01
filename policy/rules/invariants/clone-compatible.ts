import { cloneClassProblem } from "../../../components/model/catalog/rules";
import { knownCloneOf } from "../../objects/goldens";
import { anyVersion } from "../../objects/object";
import { noSettings, stackRule } from "../rule";

export const cloneCompatible = stackRule({
  name: "clone-compatible",
  description:
    "A cloned disk's StorageClass is its golden's, or is declared compatible with it, because CDI otherwise falls " +
    "back on a slow copy without a word.",
  kinds: [anyVersion.KubevirtMachineTemplate],
  settings: noSettings,
  *judge(template, stack) {
    const clone = knownCloneOf(template, stack);
    if (!clone) return;
    const groups = [...clone.golden.cloneCompatible, ...(stack.catalog?.cloneCompatible ?? [])];
    yield cloneClassProblem(clone.disk.storageClass, clone.golden.storageClass, groups);
  },
});
