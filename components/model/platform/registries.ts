import * as z from "zod";
import * as field from "../../base/checks/fields";
import { type Report, show } from "../../base/checks/problems";
import { refusedKeys } from "../../base/checks/shape";
import { urlCredentialProblem } from "../../base/checks/url";
import { type Data, repeats, sortedEntries, unlessEmpty } from "../../base/values/data";
import { minorsAhead } from "../../base/values/version";

const host: field.TextRule = (value) =>
  urlCredentialProblem(value) ??
  field.matching(
    /^([A-Za-z0-9][A-Za-z0-9.-]{0,252}|\[[0-9a-f:]+\])(:\d{1,5})?$/,
    "a registry host. Write it like docker.io or mirror.example.org:5000, with no scheme or path",
  )(value);

const pemCertificate = /-----BEGIN CERTIFICATE-----\n[A-Za-z0-9+/=\n]+\n-----END CERTIFICATE-----/g;

/** The certificates of a bundle given as PEM or as base64 of PEM, in one spelling. */
function certificatesOf(bundle: string): string | undefined {
  const pem = bundle.includes("-----") ? bundle : Buffer.from(bundle, "base64").toString();
  const found = pem.replace(/[^\S\n]+$|^[^\S\n]+/gm, "").match(pemCertificate);
  return found && !pem.includes("PRIVATE KEY") ? `${found.join("\n")}\n` : undefined;
}

const caBundle: field.TextRule = (value) =>
  certificatesOf(value)
    ? undefined
    : "The value is not a PEM certificate, or it holds a private key. Give the CA's certificate alone.";

const credentials =
  "Credentials are refused here, because everyone who can read the tenant's namespace can read the machine config. " +
  "Use a mirror that admits the cluster by its address, or image pull Secrets inside the tenant.";
const credentialKeys = { auth: credentials, clientIdentity: credentials, username: credentials, password: credentials };

export const mirrorsSchema = z.record(
  field.text((value) => (value === "*" ? undefined : host(value))),
  z
    .strictObject({
      endpoints: z
        .array(field.text(field.httpUrl))
        .min(1)
        .describe("Mirror URLs, in the order in which they are tried."),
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
  mirrors: mirrorsSchema.default({}).describe("Mirrors by registry host, or `*` for all."),
  config: z
    .record(
      field.text(host),
      z
        .strictObject({ tls: tlsSchema.prefault({}).describe("How to trust this host.") })
        .register(refusedKeys, credentialKeys),
    )
    .default({})
    .describe("Settings by endpoint host. They apply even where a tenant or pool has its own mirrors."),
});

export type Mirrors = z.output<typeof mirrorsSchema>;
export type Registries = z.output<typeof registriesSchema>;

export function checkMirrors(mirrors: Mirrors | undefined, report: Report): void {
  for (const [name, { endpoints }] of Object.entries(mirrors ?? {})) {
    for (const i of repeats(endpoints)) {
      report.at(name, "endpoints", i).error("duplicate", `${show(endpoints[i])} is listed twice. Remove one.`);
    }
  }
}

/** The hosts whose TLS settings say anything. */
export function tlsEntries({ config }: Registries): [string, { ca?: string; insecureSkipVerify?: true }][] {
  return sortedEntries(config)
    .filter(([, { tls }]) => tls.ca || tls.insecureSkipVerify)
    .map(([name, { tls }]) => [
      name,
      { ca: tls.ca ? certificatesOf(tls.ca) : undefined, insecureSkipVerify: tls.insecureSkipVerify || undefined },
    ]);
}

/** The registries in the form that this Talos reads: documents of their own from 1.12, else `machine.registries`. */
export function registriesFor(talosVersion: string, registries: Registries): { documents: Data[]; section?: Data } {
  const mirrors = sortedEntries(registries.mirrors).map(([name, mirror]) => ({
    name,
    urls: mirror.endpoints,
    overridePath: mirror.overridePath || undefined,
    skipFallback: mirror.skipFallback || undefined,
  }));
  const tls = tlsEntries(registries);

  if (minorsAhead(talosVersion, "v1.12") >= 0) {
    const document = (kind: string, name: string, body: Data) => ({ apiVersion: "v1alpha1", kind, name, ...body });
    return {
      documents: [
        ...mirrors.map(({ name, urls, overridePath, skipFallback }) =>
          document("RegistryMirrorConfig", name, {
            endpoints: urls.map((url) => ({ url, overridePath })),
            skipFallback,
          }),
        ),
        ...tls.map(([name, settings]) => document("RegistryTLSConfig", name, settings)),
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
    section: { mirrors: unlessEmpty(Object.fromEntries(mirrorMap)), config: unlessEmpty(Object.fromEntries(tlsMap)) },
  };
}
