import { show } from "../../../components/base/checks/problems";
import { schematicIdProblem } from "../../../components/model/talos/flavour";
import { flavourKinds, flavoursIn } from "../../objects/flavours";
import { objectRule } from "../rule";
import { allowList, useOneOf } from "./allow-list";

export const allowedSchematics = objectRule({
  name: "allowed-schematics",
  description:
    "Goldens, boot disks and installers use approved schematics, because a schematic's extensions run as root on " +
    "every worker.",
  kinds: flavourKinds,
  settings: allowList(schematicIdProblem, "Schematic IDs."),
  *judge(object, { allowed }) {
    if (!allowed) return;
    for (const { schematicID } of flavoursIn(object)) {
      if (!allowed.includes(schematicID))
        yield `The schematic ${show(schematicID)} is not allowed. ${useOneOf(allowed)}`;
    }
  },
});
