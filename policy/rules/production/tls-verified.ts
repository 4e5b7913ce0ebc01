import { show } from "../../../components/base/checks/problems";
import { digList } from "../../../components/base/values/data";
import type { Field } from "../../objects/field";
import { configSources } from "../../objects/machine-config";
import { anyVersion } from "../../objects/object";
import { noSettings, objectRule } from "../rule";

const name = "insecure[-_]?skip[-_]?(tls[-_]?)?verify";
const asKey = new RegExp(`^${name}$`, "i");
const asFlag = new RegExp(`^--${name}(=true)?$`, "i");

/** The Proxmox controllers' config is written when they start, by a script whose last argument is `insecure`. */
function trustsAnyProxmox(container: Field): boolean {
  const command = digList(container.raw, "command");
  return command.at(-1) === "true" && command.some((part) => typeof part === "string" && part.includes("insecure: %s"));
}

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
    if (
      object.is(anyVersion.Deployment) &&
      object.at("spec", "template", "spec", "initContainers").items().some(trustsAnyProxmox)
    ) {
      yield "It accepts any certificate from Proxmox. Give Proxmox a trusted one, and remove proxmox.insecure.";
    }
    if (!object.is(anyVersion.TalosConfigTemplate)) return;
    for (const host of configSources(object).flatMap(({ facts }) => facts.insecureHosts)) {
      yield `The machine config sets insecureSkipVerify for ${show(host)}. Give that host's CA as tls.ca in its place.`;
    }
  },
});
