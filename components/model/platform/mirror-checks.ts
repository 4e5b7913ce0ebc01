/** Mirror settings that Talos accepts in a config, and then cannot use. */
import { posix } from "node:path";
import { type Report, show, visible } from "../../base/checks/problems";
import { dig, digList, digText, isData, repeats } from "../../base/values/data";
import { hasTls, type Mirrors, type Registries } from "./registries";

/** Takes the URL apart as Go does, which keeps a host's capitals and a default port. */
function partsOf(url: string) {
  const [, scheme, host, path] = /^(https?):\/\/([^/]+)(.*)$/.exec(url) ?? [];
  return { scheme, host, segments: posix.normalize(`/${path}`).split("/").filter(Boolean) };
}

function pathProblem(url: string, overridePath: boolean): string | undefined {
  const { segments } = partsOf(url);
  const path = segments.map((segment) => `/${segment}`).join("");
  if (overridePath) {
    if (segments.includes("v2")) return undefined;
    return (
      `With overridePath, Talos uses ${show(url)} as it is, and so misses the registry's API under /v2. Remove ` +
      `overridePath, or write the path ${show(`/v2${path}`)}.`
    );
  }
  if (!segments.includes("v2") || segments.at(-1) === "v2") return undefined;
  return `Talos adds /v2 to ${show(url)}, and so asks for ${show(`${path}/v2`)}. Set overridePath: true.`;
}

const tlsProblem = (url: string, registry: string, holder: string) =>
  `${show(url)} is plain HTTP, but ${holder} has TLS settings for ${show(partsOf(url).host)}. Talos then fails its ` +
  `pulls from ${registry === "*" ? "every registry" : visible(registry)}. Write https://, or remove those settings.`;

/** Whether an endpoint is plain HTTP to this host. */
export function isPlainTo(url: string, host: string): boolean {
  const parts = partsOf(url);
  return parts.scheme === "http" && parts.host === host;
}

/** The rules whose findings are about one level's mirrors, and so concern only the pools that use those. */
export const isAboutMirrors = ({ rule }: { readonly rule: string }): boolean =>
  rule === "mirror-tls" || rule === "mirror-path";

/** Checks the mirrors of one level, together with the platform's TLS settings, which apply at every level. */
export function checkMirrors(mirrors: Mirrors | undefined, { config }: Registries, report: Report): void {
  for (const [name, { endpoints, overridePath }] of Object.entries(mirrors ?? {})) {
    for (const i of repeats(endpoints)) {
      report.at(name, "endpoints", i).error("duplicate", `${show(endpoints[i])} is listed twice. Remove one.`);
    }
    endpoints.forEach((url, i) => {
      const at = report.at(name, "endpoints", i);
      at.warn("mirror-path", pathProblem(url, overridePath));
      const { scheme, host } = partsOf(url);
      if (scheme !== "http" || !Object.hasOwn(config, host!) || !hasTls(config[host!]!)) return;
      at.hazard("mirror-tls", tlsProblem(url, name, "platform.registries.config"), { registry: name, host });
    });
  }
}

/** The entries of a machine config in either form. A document of its own wins over the main one's entry. */
function entriesIn(documents: readonly object[], section: string, kind: string): Map<string, unknown> {
  const inMain = dig(documents[0], "machine", "registries", section);
  const entries = new Map(Object.entries(isData(inMain) ? inMain : {}));
  for (const document of documents.filter((each) => dig(each, "kind") === kind))
    entries.set(digText(document, "name") ?? "", section === "config" ? { tls: document } : document);
  return entries;
}

/**
 * Finds what patches add to the faults of a pool's own mirrors, which are reported where they are written.
 * @param documents The pool's config with its patches.
 */
export function checkPatchedMirrors(documents: readonly object[], own: Registries, report: Report): void {
  const config = entriesIn(documents, "config", "RegistryTLSConfig");
  const hadTls = (host: string) => Object.hasOwn(own.config, host) && hasTls(own.config[host]!);
  for (const [registry, mirror] of entriesIn(documents, "mirrors", "RegistryMirrorConfig")) {
    const before = Object.hasOwn(own.mirrors, registry) ? own.mirrors[registry] : undefined;
    const urlsBefore = new Set(before?.endpoints);
    for (const endpoint of digList(mirror, "endpoints")) {
      const url = digText(endpoint, "url") ?? digText(endpoint) ?? "";
      const overridePath = dig(isData(endpoint) ? endpoint : mirror, "overridePath") === true;
      const { scheme, host } = partsOf(url);
      if (host === undefined) continue;
      if (!urlsBefore.has(url) || overridePath !== before?.overridePath)
        report.warn("mirror-path", pathProblem(url, overridePath));
      const isSecured = ["ca", "insecureSkipVerify"].some((key) => dig(config.get(host), "tls", key));
      if (scheme !== "http" || !isSecured || (urlsBefore.has(url) && hadTls(host))) continue;
      report.hazard("mirror-tls", tlsProblem(url, registry, "the patched config"), { registry, host, isPatched: true });
    }
  }
}
