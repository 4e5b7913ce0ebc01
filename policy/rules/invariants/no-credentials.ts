import { show } from "../../../components/base/checks/problems";
import { urlCredentialProblem } from "../../../components/base/checks/url";
import type { Field } from "../../objects/field";
import { configSources } from "../../objects/machine-config";
import { anyVersion, type KubeObject } from "../../objects/object";
import { volumesOf } from "../../objects/volumes";
import { noSettings, objectRule } from "../rule";

const urlWithPassword = /:\/\/[^\s/:@"']*:(?!\$[({])[^\s/@"']+@[\w[]/;

/** A URL may be a Pulumi secret as a whole, which a rule cannot tell. So no part of one is quoted. */
const exposed = (place: string, what: string) =>
  `${place} holds ${what}. Remove it, and let the server admit the cluster by its address or from a Secret.`;

const inUrl = (place: string, url: string | undefined) =>
  url && urlCredentialProblem(url) && exposed(place, "a user name, a password or a query string");

/** The URLs that disks and charts are fetched from. In these, a query string is taken for a token. */
function sourceUrls(object: KubeObject): Field[] {
  if (object.type.apiVersion.startsWith("source.toolkit.fluxcd.io/")) return [object.at("spec", "url")];
  return volumesOf(object).flatMap(({ source }) => source.keys().map((kind) => source.at(kind, "url")));
}

function* inMachineConfig(template: KubeObject) {
  for (const { facts } of configSources(template)) {
    for (const host of facts.credentialHosts) {
      yield (
        `The machine config holds a password or client key for the registry ${show(host)}. Use a mirror that ` +
        "admits the cluster by its address, or image pull Secrets inside the tenant."
      );
    }
    for (const [registry, endpoints] of Object.entries(facts.mirrors)) {
      for (const url of endpoints) yield inUrl(`An endpoint of the mirror for ${show(registry)}`, url);
    }
    yield inUrl("The installer image", facts.installerImage);
    yield inUrl("The kubelet image", facts.kubeletImage);
  }
}

export const noCredentials = objectRule({
  name: "no-credentials",
  description:
    "No URL and no registry of a machine config holds a credential, because everyone who can read the namespace " +
    "would see it.",
  settings: noSettings,
  *judge(object) {
    if (object.is(anyVersion.Secret)) return;
    // An SSH URL has to name its user.
    const sources = sourceUrls(object).filter((url) => !url.text()?.startsWith("ssh://"));
    for (const url of sources) yield inUrl(url.place, url.text());
    for (const { raw, place } of object.leaves()) {
      if (typeof raw !== "string" || !urlWithPassword.test(raw) || sources.some((url) => url.place === place)) continue;
      yield exposed(place, "a URL with a password");
    }
    if (object.is(anyVersion.TalosConfigTemplate)) yield* inMachineConfig(object);
  },
});
