import { show } from "../../../components/base/checks/problems";
import { minorOf } from "../../../components/base/values/version";
import { talosVersionProblem } from "../../../components/model/talos/flavour";
import { flavourKinds, flavoursIn } from "../../objects/flavours";
import { objectRule } from "../rule";
import { allowList, useOneOf } from "./allow-list";

const minorOrPatch = (text: string) => (/^v\d+\.\d+$/.test(text) ? undefined : talosVersionProblem(text));

export const allowedTalosVersions = objectRule({
  name: "allowed-talos-versions",
  description:
    "Goldens, boot disks and installers use approved Talos versions, so that workers run only what was tested.",
  kinds: flavourKinds,
  settings: allowList(minorOrPatch, "Exact versions, or minors such as `v1.13`, which cover no pre-release."),
  *judge(object, { allowed }) {
    if (!allowed) return;
    for (const { version } of flavoursIn(object)) {
      if (allowed.includes(version) || (!version.includes("-") && allowed.includes(minorOf(version)))) continue;
      yield `Talos ${show(version)} is not allowed. ${useOneOf(allowed)}`;
    }
  },
});
