import { configSources } from "../../objects/machine-config";
import { anyVersion } from "../../objects/object";
import { noSettings, objectRule } from "../rule";

export const configReadable = objectRule({
  name: "config-readable",
  description:
    "A machine config can be read or states its facts in an annotation, because one secret makes its whole text " +
    "unknown in a first preview.",
  kinds: [anyVersion.TalosConfigTemplate],
  settings: noSettings,
  judge(template) {
    // Reading is the whole test: it throws what is wrong.
    configSources(template);
    return [];
  },
});
