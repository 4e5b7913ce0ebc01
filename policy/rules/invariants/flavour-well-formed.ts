import { schematicIdProblem, talosVersionProblem } from "../../../components/model/talos/flavour";
import { flavourKinds, flavoursIn, sameFlavour, showFlavour } from "../../objects/flavours";
import { asGolden } from "../../objects/volumes";
import { noSettings, objectRule } from "../rule";

export const flavourWellFormed = objectRule({
  name: "flavour-well-formed",
  description:
    "Schematic IDs and Talos versions are well formed, and a golden has only one of each, because the Image Factory " +
    "serves nothing else and pools choose a golden by its name.",
  kinds: flavourKinds,
  settings: noSettings,
  *judge(object) {
    const flavours = flavoursIn(object);
    for (const { schematicID, version, origin } of flavours) {
      for (const problem of [schematicIdProblem(schematicID), talosVersionProblem(version)]) {
        if (problem) yield `In the ${origin}, ${problem}`;
      }
    }
    const [first] = flavours;
    const other = first && asGolden(object) && flavours.find((flavour) => !sameFlavour(flavour, first));
    if (!other) return;
    yield (
      `The ${first.origin} says ${showFlavour(first)}, but the ${other.origin} says ${showFlavour(other)}. ` +
      "Make them agree."
    );
  },
});
