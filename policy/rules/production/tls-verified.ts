import { show } from "../../../components/base/checks/problems";
import { allSubstrates } from "../../../components/model/substrate";
import { configSources } from "../../objects/machine-config";
import { anyVersion } from "../../objects/object";
import { noSettings, objectRule } from "../rule";

const name = "insecure[-_]?skip[-_]?(tls[-_]?)?verify";
const asKey = new RegExp(`^${name}$`, "i");
const asFlag = new RegExp(`^--${name}(=true)?$`, "i");

export const tlsVerified = objectRule({
  name: "tls-verified",
  description: "Nothing sets `insecureSkipVerify`, because anyone on the path could then pose as the server.",
  settings: noSettings,
  *judge(object) {
    for (const leaf of object.leaves()) {
      const isSwitch = asKey.test(String(leaf.path.at(-1)));
      if (isSwitch ? leaf.text() === "true" : typeof leaf.raw === "string" && asFlag.test(leaf.raw)) {
        yield `${leaf.place} turns off the check of a certificate. Remove it, and give the server's CA.`;
      }
    }
    if (object.is(anyVersion.Deployment)) {
      const containers = object.at("spec", "template", "spec").at("initContainers").items();
      const commands = containers.map((container) => container.at("command").raw).filter((raw) => Array.isArray(raw));
      for (const { insecureTls } of allSubstrates) {
        if (commands.some((command) => insecureTls?.isSetBy(command))) yield insecureTls?.message;
      }
    }
    if (!object.is(anyVersion.TalosConfigTemplate)) return;
    for (const host of configSources(object).flatMap(({ facts }) => facts.insecureHosts)) {
      yield `The machine config sets insecureSkipVerify for ${show(host)}. Give that host's CA as tls.ca in its place.`;
    }
  },
});
