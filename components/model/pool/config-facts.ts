import * as z from "zod";
import { dig, digList, digText, isData } from "../../base/values/data";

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
});

export type ConfigFacts = z.output<typeof configFactsSchema>;

/** Reads the facts from the documents of any machine config, in either form of registries. */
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
