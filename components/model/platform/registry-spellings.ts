/** Registry settings as Talos 1.12 and later write them. */
import * as z from "zod";
import { type Path, type Report, show } from "../../base/checks/problems";
import { checkShape } from "../../base/checks/shape";
import type { Rewrite, Spelling } from "../../base/checks/spellings";
import { withoutTrailingSlash } from "../../base/checks/url";
import { type Data, dig, isData } from "../../base/values/data";

export const credentialsRefusal =
  "Credentials are refused here, because they would be in clear in the file. Put a user name and password in a " +
  "Secret, and name that in registryCredentials.";

/** The URL that Talos asks when `overridePath` is off, written out so that it can be turned on. */
export const withApiPath = (url: string): string => `${withoutTrailingSlash(url).replace(/\/v2$/, "")}/v2`;

const endpointSchema = z.strictObject({ url: z.unknown().optional(), overridePath: z.boolean().optional() });

/** The lists of endpoints from whose items the mirror's `overridePath` was taken. It goes when the list is replaced. */
export const decidesOverride = new WeakSet<object>();

/** An endpoint as `{url, overridePath}`. Here the switch belongs to the mirror, so endpoints that differ are aligned. */
export const endpointMaps: Spelling = (mirror) => {
  const given = mirror.get("endpoints");
  if (!Array.isArray(given) || !given.some(isData)) return;
  const usual = checkShape(z.boolean().optional(), mirror.get("overridePath") ?? undefined, mirror.at("overridePath"));
  const endpoints = given.map((item: unknown, i) => {
    if (!isData(item)) return { url: item, overridePath: usual };
    const { overridePath = usual } = checkShape(endpointSchema, { ...item, url: "" }, mirror.at("endpoints", i)) ?? {};
    mirror.trace(["endpoints", i], ["endpoints", i, "url"]);
    return { url: item.url, overridePath };
  });
  const overriding = endpoints.some(({ overridePath }) => overridePath);
  const isStated = endpoints.some(({ overridePath }) => overridePath !== undefined);
  mirror.set(["overridePath"], isStated ? overriding : undefined);
  const urls = endpoints.map(({ url, overridePath }) =>
    overriding && !overridePath && typeof url === "string" ? withApiPath(url) : url,
  );
  mirror.set(["endpoints"], urls);
  if (usual === undefined) decidesOverride.add(urls);
};

const documentKinds = ["RegistryMirrorConfig", "RegistryTLSConfig", "RegistryAuthConfig"] as const;

export const isRegistryDocument = (value: unknown): value is Data =>
  (documentKinds as readonly unknown[]).includes(dig(value, "kind"));

const headSchema = z.object({
  apiVersion: z.enum(["v1alpha1"]).default("v1alpha1"),
  kind: z.enum(documentKinds).describe("It is RegistryMirrorConfig or RegistryTLSConfig."),
  name: z.string().describe("The registry's host."),
});

/** What one of Talos's documents says, as an entry of `registries`. */
export interface RegistryEntry {
  readonly key: "mirrors" | "config";
  readonly host: string;
  /** Where in the entry the document's own keys go. */
  readonly within: Path;
  readonly value: Data;
}

export function readRegistryDocument(document: unknown, report: Report): RegistryEntry | undefined {
  const { apiVersion, kind, name, ...rest } = isData(document) ? document : {};
  const head = checkShape(headSchema, isData(document) ? { apiVersion, kind, name } : document, report);
  if (head?.kind === "RegistryAuthConfig") return void report.at("kind").error("unknown-key", credentialsRefusal);
  if (head?.kind === "RegistryTLSConfig")
    return { key: "config", host: head.name, within: ["tls"], value: { tls: rest } };
  return head && { key: "mirrors", host: head.name, within: [], value: rest };
}

/** Reads a document, or a list of them, that stands under a key. `place` says where each kind of entry goes. */
function readDocuments(map: Rewrite, key: string, place: (kind: RegistryEntry["key"]) => Path | undefined): void {
  const given = map.get(key);
  const isList = Array.isArray(given) && given.some(isRegistryDocument);
  if (!isList && !isRegistryDocument(given)) return;
  const found = { mirrors: new Map<string, Data>(), config: new Map<string, Data>() };
  (isList ? (given as unknown[]) : [given]).forEach((document, i) => {
    const from = isList ? [key, i] : [key];
    const report = map.at(...from);
    const entry = readRegistryDocument(document, report);
    const to = entry && place(entry.key);
    if (!entry) return;
    if (!to) {
      const remedy = "Put this document under platform.registries, or make it a document of the fleet.";
      report.at("kind").error("value", `TLS settings belong to the whole platform. ${remedy}`);
    } else if (found[entry.key].has(entry.host)) {
      report.at("name").error("duplicate", `${show(entry.host)} has two such documents. Merge them.`);
    } else {
      found[entry.key].set(entry.host, entry.value);
      map.trace([...to, entry.host], from);
      map.trace([...to, entry.host, ...entry.within], from);
    }
  });
  map.set([key], {});
  for (const kind of ["mirrors", "config"] as const) {
    if (found[kind].size > 0) map.set(place(kind)!, Object.fromEntries(found[kind]));
  }
}

/** `RegistryMirrorConfig` documents in place of a map of mirrors. */
export const mirrorDocuments =
  (key: string): Spelling =>
  (map) =>
    readDocuments(map, key, (kind) => (kind === "mirrors" ? [key] : undefined));

/** Documents of both kinds in place of `registries`. */
export const registryDocuments: Spelling = (platform) =>
  readDocuments(platform, "registries", (kind) => ["registries", kind]);
