import { show } from "../../../components/base/checks/problems";
import { urlCredentialProblem, urlWithPassword } from "../../../components/base/checks/url";
import type { Named } from "../../../components/base/kubernetes/kinds";
import type { Field } from "../../objects/field";
import { configSources, type ConfigTemplate, statedFacts } from "../../objects/machine-config";
import { anyVersion, type KubeObject } from "../../objects/object";
import { volumesOf } from "../../objects/volumes";
import { noSettings, objectRule } from "../rule";

/** A URL may be a Pulumi secret as a whole, which a rule cannot tell. So no part of one is quoted. */
const exposed = (place: string, what: string) =>
  `${place} holds ${what}. Remove it, and let the server admit the cluster by its address or from a Secret.`;

const inUrl = (place: string, url: string | undefined) =>
  url && urlCredentialProblem(url) && exposed(place, "a user name, a password or a query string");

/** The URLs that disks and charts are fetched from. In these, a query string is taken for a token. */
function sourceUrls(object: KubeObject): Field[] {
  if (object.type.apiVersion.startsWith("source.toolkit.fluxcd.io/"))
    return [object.readAs<Named<"HelmRepository">>().at("spec", "url")];
  return volumesOf(object).flatMap(({ source }) => source.keys().map((kind) => source.at(kind, "url")));
}

/** The hosts whose logins a template states to have come from a Secret. */
function hostsWithLogins(object: KubeObject): string[] {
  return object.is(anyVersion.TalosConfigTemplate)
    ? statedFacts(object).flatMap(({ facts }) => facts.hostsWithLogins ?? [])
    : [];
}

const withoutLogins = (text: string, hosts: readonly string[]) =>
  text.replace(/:\/\/[^\s/@"]*@([^\s/"]*)/g, (url, host: string) => (hosts.includes(host) ? "" : url));

function* inMachineConfig(template: ConfigTemplate, allowed: readonly string[]) {
  for (const { facts } of configSources(template)) {
    for (const host of facts.credentialHosts.filter((each) => !allowed.includes(each))) {
      yield (
        `The machine config holds a password or client key for the registry ${show(host)}. Name a Secret in ` +
        "registryCredentials, or use image pull Secrets inside the tenant."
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
    "No URL and no registry of a machine config holds a credential, unless it was asked for by naming a Secret, " +
    "because everyone who can read the namespace would see it.",
  settings: noSettings,
  *judge(object) {
    if (object.is(anyVersion.Secret)) return;
    // An SSH URL has to name its user.
    const sources = sourceUrls(object).filter((url) => !url.text()?.startsWith("ssh://"));
    for (const url of sources) yield inUrl(url.place, url.text());
    const allowed = hostsWithLogins(object);
    for (const { raw, place } of object.leaves()) {
      if (typeof raw !== "string" || !urlWithPassword.test(raw) || sources.some((url) => url.place === place)) continue;
      if (urlWithPassword.test(withoutLogins(raw, allowed))) yield exposed(place, "a URL with a password");
    }
    if (object.is(anyVersion.TalosConfigTemplate)) yield* inMachineConfig(object, allowed);
  },
});
