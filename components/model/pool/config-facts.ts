import * as z from "zod";
import { dig, digList, digText, isData } from "../../base/values/data";
import { qualifyImage } from "../platform/air-gap";
import { hostsInText } from "../platform/hosts-in-text";

/**
 * What policies need to know about a machine config. One secret makes the config's whole text unknown in a first
 * preview, so its template also states these in an annotation.
 */
export const configFactsSchema = z.object({
  kubeletImage: z.string().optional(),
  installerImage: z.string().optional(),
  /** Endpoint URLs by registry. */
  mirrors: z.record(z.string(), z.array(z.string())).default({}),
  /** The registries that are never asked when their mirrors fail. */
  skipFallback: z.array(z.string()).default([]),
  /** The hosts whose certificates go unchecked. */
  insecureHosts: z.array(z.string()).default([]),
  /** The hosts for which the config holds a password or a client key. */
  credentialHosts: z.array(z.string()).default([]),
  /** The registries and proxies whose login was read from a Secret, and is in no file. */
  hostsWithLogins: z.array(z.string()).optional(),
  /** The hosts of the other URLs and images in the config. */
  otherHosts: z.array(z.string()).optional(),
  /** The servers that workers ask for the time. */
  timeServers: z.array(z.string()).optional(),
});

export type ConfigFacts = z.output<typeof configFactsSchema>;

/**
 * Reads the facts from the documents of any machine config, in either form of registries. The config may be written by
 * hand, so no shape is assumed.
 */
export function configFacts(documents: readonly unknown[]): ConfigFacts {
  const machine = documents.map((document) => dig(document, "machine")).find(isData);
  const section = (name: string) => {
    const found = dig(machine, "registries", name);
    return isData(found) ? Object.entries(found) : [];
  };
  const named = (kind: string) =>
    documents.filter((document) => dig(document, "kind") === kind).map((d) => [digText(d, "name") ?? "", d] as const);
  const hostsWith = (entries: (readonly [string, unknown])[], key: string) =>
    entries.filter(([, settings]) => dig(settings, key)).map(([host]) => host);

  const mirrors = [...section("mirrors"), ...named("RegistryMirrorConfig")];
  const tls = [...section("config").map(([host, c]) => [host, dig(c, "tls")] as const), ...named("RegistryTLSConfig")];
  const urlsOf = (mirror: unknown) =>
    digList(mirror, "endpoints").flatMap((endpoint) => digText(endpoint, "url") ?? digText(endpoint) ?? []);
  return {
    kubeletImage: digText(machine, "kubelet", "image"),
    installerImage: digText(machine, "install", "image"),
    mirrors: Object.fromEntries(mirrors.map(([registry, mirror]) => [registry, urlsOf(mirror)])),
    skipFallback: hostsWith(mirrors, "skipFallback"),
    insecureHosts: hostsWith(tls, "insecureSkipVerify"),
    credentialHosts: [
      ...hostsWith(section("config"), "auth"),
      ...hostsWith(tls, "clientIdentity"),
      ...named("RegistryAuthConfig").map(([host]) => host),
    ],
  };
}

/** @param whole False for a patch, whose silence says nothing. By default Talos waits for a public server's time. */
export function timeServersOf(documents: readonly unknown[], whole: boolean): string[] {
  const sections = documents.map((document) => dig(document, "machine", "time"));
  const own = documents.filter((document) => dig(document, "kind") === "TimeSyncConfig");
  const needsNone = (document: unknown) => dig(document, "enabled") === false || dig(document, "ptp");
  if (sections.some((time) => dig(time, "disabled")) || own.some(needsNone)) return [];
  const lists = [...sections, ...own.map((document) => dig(document, "ntp"))];
  const servers = lists.flatMap((list) => digList(list, "servers")).map(String);
  // A server that is a path is a clock of the machine's.
  return servers.length === 0 && whole ? ["time.cloudflare.com"] : servers.filter((server) => !server.startsWith("/"));
}

/** The hosts of all URLs and images but the two that the facts name. */
export function otherHostsOf(documents: readonly unknown[], { kubeletImage, installerImage }: ConfigFacts): string[] {
  const hostsIn = (value: unknown, key?: string): string[] => {
    if (value === kubeletImage || value === installerImage) return [];
    if (typeof value === "string") return key === "image" ? qualifyImage(value).split("/", 1) : [...hostsInText(value)];
    return typeof value === "object" && value
      ? Object.entries(value).flatMap(([name, inner]) => hostsIn(inner, name))
      : [];
  };
  return [...new Set(hostsIn(documents))].sort();
}
