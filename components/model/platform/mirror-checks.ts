/** Mirror settings that Talos accepts in a config, and then cannot use. */
import { posix } from "node:path";
import { type Report, show } from "../../base/checks/problems";
import { repeats } from "../../base/values/data";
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
      at.hazard(
        "mirror-tls",
        `${show(url)} is plain HTTP, but platform.registries.config has TLS settings for ${show(host)}. Talos then ` +
          `fails its pulls from ${name === "*" ? "every registry" : name}. Write https://, or remove those settings.`,
        { registry: name, host },
      );
    });
  }
}
