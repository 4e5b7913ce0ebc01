import * as z from "zod";
import { oddHost } from "../../base/checks/cautions";
import * as field from "../../base/checks/fields";
import { refusedKeys } from "../../base/checks/shape";
import { alsoSpelt } from "../../base/checks/spellings";
import { urlCredentialProblem } from "../../base/checks/url";
import { exactly } from "../../base/kubernetes/exact";
import { sortedEntries, unlessEmpty } from "../../base/values/data";
import { minorsAhead } from "../../base/values/version";
import { credentialsRefusal, endpointMaps, mirrorDocuments } from "./registry-spellings";
import type { RegistriesSection, RegistryDocument, RegistryMirrorConfig, RegistryTLSConfig } from "./talos-config";

export const registryHost: field.TextRule = (value) =>
  urlCredentialProblem(value) ??
  field.matching(
    /^([A-Za-z0-9][A-Za-z0-9.-]{0,252}|\[[0-9a-f:]+\])(:\d{1,5})?$/,
    "a registry host. Write it like docker.io or mirror.example.org:5000, with no scheme or path",
  )(value);

const pemCertificate = /-----BEGIN CERTIFICATE-----\n[A-Za-z0-9+/=\n]+\n-----END CERTIFICATE-----/g;

/** The certificates of a bundle given as PEM or as base64 of PEM, in one spelling. */
export function certificatesOf(bundle: string): string | undefined {
  const pem = bundle.includes("-----") ? bundle : Buffer.from(bundle, "base64").toString();
  const found = pem.replace(/(?<![^\S\n])[^\S\n]+$|^[^\S\n]+/gm, "").match(pemCertificate);
  return found && !pem.includes("PRIVATE KEY") ? `${found.join("\n")}\n` : undefined;
}

const caBundle: field.TextRule = (value) =>
  certificatesOf(value)
    ? undefined
    : "The value is not a PEM certificate, or it holds a private key. Give the CA's certificate alone.";

const credentialKeys = Object.fromEntries(
  ["auth", "clientIdentity", "username", "password"].map((key) => [key, credentialsRefusal]),
);

export const mirrorsSchema = z.record(
  field.text(field.cautioned((value) => (value === "*" ? undefined : registryHost(value)), oddHost)),
  z
    .strictObject({
      endpoints: alsoSpelt(
        z.array(field.text(field.httpUrl)).min(1).describe("Mirror URLs, in the order in which they are tried."),
        endpointMaps,
      ),
      skipFallback: z.boolean().default(false).describe("Never fall back on the registry itself."),
      overridePath: z.boolean().default(false).describe("Use each URL's path as it is, without adding /v2."),
    })
    .register(refusedKeys, credentialKeys),
);

const tlsSchema = z
  .strictObject({
    ca: field.text(field.orEmpty(caBundle)).optional().describe("CA certificates as PEM, or as base64 of PEM."),
    insecureSkipVerify: z.boolean().default(false).describe("Accept any certificate."),
  })
  .register(refusedKeys, credentialKeys);

export const registriesSchema = z.strictObject({
  mirrors: alsoSpelt(
    mirrorsSchema
      .default({})
      .describe("The mirrors of each registry, under that registry's host. The key `*` stands for every registry."),
    mirrorDocuments("mirrors"),
  ),
  config: z
    .record(
      field.text(field.cautioned(registryHost, oddHost)),
      z
        .strictObject({ tls: tlsSchema.prefault({}).describe("How workers check this host's certificate.") })
        .register(refusedKeys, credentialKeys),
    )
    .default({})
    .describe(
      "The TLS settings of each mirror or registry, under its host. They apply even where a tenant or pool has its own mirrors.",
    ),
});

export type Mirrors = z.output<typeof mirrorsSchema>;
export type Registries = z.output<typeof registriesSchema>;

export const hasTls = ({ tls }: Registries["config"][string]): boolean => Boolean(tls.ca) || tls.insecureSkipVerify;

/** The hosts whose TLS settings say anything. */
export function tlsEntries({ config }: Registries): [string, { ca?: string; insecureSkipVerify?: true }][] {
  return sortedEntries(config)
    .filter(([, settings]) => hasTls(settings))
    .map(([name, { tls }]) => [
      name,
      { ca: tls.ca ? certificatesOf(tls.ca) : undefined, insecureSkipVerify: tls.insecureSkipVerify || undefined },
    ]);
}

export const hasRegistryDocuments = (talosVersion: string): boolean => minorsAhead(talosVersion, "v1.12") >= 0;

/** The registries in the form that this Talos reads: documents of their own from 1.12, else `machine.registries`. */
export function registriesFor(
  talosVersion: string,
  registries: Registries,
): { documents: RegistryDocument[]; section?: RegistriesSection } {
  const mirrors = sortedEntries(registries.mirrors).map(([name, mirror]) => ({
    name,
    urls: mirror.endpoints,
    overridePath: mirror.overridePath || undefined,
    skipFallback: mirror.skipFallback || undefined,
  }));
  const tls = tlsEntries(registries);

  if (hasRegistryDocuments(talosVersion)) {
    const apiVersion = "v1alpha1";
    return {
      documents: [
        ...mirrors.map(({ name, urls, overridePath, skipFallback }) =>
          exactly<RegistryMirrorConfig>()({
            apiVersion,
            kind: "RegistryMirrorConfig",
            name,
            endpoints: urls.map((url) => ({ url, overridePath })),
            skipFallback,
          }),
        ),
        ...tls.map(([name, settings]) =>
          exactly<RegistryTLSConfig>()({ apiVersion, kind: "RegistryTLSConfig", name, ...settings }),
        ),
      ],
    };
  }

  if (mirrors.length + tls.length === 0) return { documents: [] };
  const mirrorMap = mirrors.map(({ name, urls, ...switches }) => [name, { endpoints: urls, ...switches }] as const);
  const tlsMap = tls.map(
    ([name, { ca, ...rest }]) => [name, { tls: { ca: ca && Buffer.from(ca).toString("base64"), ...rest } }] as const,
  );
  return {
    documents: [],
    section: exactly<RegistriesSection>()({
      mirrors: unlessEmpty(Object.fromEntries(mirrorMap)),
      config: unlessEmpty(Object.fromEntries(tlsMap)),
    }),
  };
}
