/** How workers reach what lies outside their cluster. The platform gives defaults, and a tenant its own values. */
import { X509Certificate } from "node:crypto";
import * as z from "zod";
import * as field from "../../base/checks/fields";
import { type Report, show } from "../../base/checks/problems";
import { refusedKeys, wrongType } from "../../base/checks/shape";
import { repeats, sortedEntries } from "../../base/values/data";
import { isAddress, isIPv4Range } from "../../base/values/network";
import { timeServer } from "./air-gap";
import { certificatesOf, registryHost } from "./registries";

const inSecret = "A login goes in a Secret, and never in a file. Name that Secret in secretName.";

const secretRefSchema = z
  .strictObject({
    secretName: field
      .text(field.orEmpty(field.objectName))
      .describe(
        "A Secret with the keys `username` and `password`, or an image pull Secret. An empty name means no login.",
      ),
    namespace: field.optionalText(field.dnsLabel).describe("The Secret's namespace. By default the tenant's."),
    generation: field.count(1).default(1).describe("Raise it to read the Secret again, which replaces the workers."),
  })
  .register(wrongType, { message: "This is not a map. Put the login in a Secret, and write {secretName: NAME}." })
  .register(refusedKeys, {
    secretRef: "The Secret's name goes straight under secretName. Write {secretName: NAME}.",
    username: inSecret,
    password: inSecret,
    auth: inSecret,
    identityToken: inSecret,
  });

/** The message never quotes a URL that may hold a password. */
const proxyUrl: field.TextRule = (value) => {
  if (value.includes("@"))
    return "The URL has a user name or password, which would be in clear in the file. Remove it, and name a Secret in proxy.credentials.";
  return /^(https?|socks5):\/\/([\w.-]+|\[[0-9a-f:]+\])(:\d{1,5})?\/?$/.test(value) && URL.canParse(value)
    ? undefined
    : `${show(value)} is not a proxy's URL. Write it like http://proxy.example.org:3128, with no path.`;
};

const isIPv6Range = (text: string) => text.includes(":") && isAddress(text.replace(/\/(\d\d?|1[01]\d|12[0-8])$/, ""));

/** Go never matches an address against a name, so a part of an address, such as `10.0` or `.0.1`, is of no use. */
function isDestination(text: string): boolean {
  const host = text.replace(/:\d{1,5}$/, "");
  if (/^\[.*:.*\]$/.test(host)) return host !== text && isAddress(host.slice(1, -1));
  return /^(\*?\.)?[\w-]+(\.[\w-]+)*$/.test(host) && (/[a-z]/i.test(host) || isAddress(host));
}

/** Go passes over an entry that it cannot read, and the traffic then goes to the proxy. */
const exception: field.TextRule = (value) =>
  value === "*" || isDestination(value) || isIPv4Range(value) || isIPv6Range(value)
    ? undefined
    : `${show(value)} is not a host, a domain or a range. Write one in each item, like .example.org or 10.0.0.0/8.`;

function isCertificate(pem: string): boolean {
  try {
    return Boolean(new X509Certificate(pem));
  } catch {
    return false;
  }
}

const certificates: field.TextRule = (value) =>
  certificatesOf(value)
    ?.split(/(?=-----BEGIN)/)
    .every(isCertificate)
    ? undefined
    : "The value is not a whole PEM certificate, or it holds a private key. Give the CA's certificate alone.";

export const outboundFields = {
  proxy: z
    .strictObject({
      http: field
        .optionalText(proxyUrl)
        .describe("The URL of the proxy for plain HTTP. An empty value means no proxy."),
      https: field
        .optionalText(proxyUrl)
        .describe("The URL of the proxy for HTTPS, which image pulls use. An empty value means no proxy."),
      noProxy: z
        .array(field.text(exception))
        .optional()
        .describe("Hosts, domains and ranges that are reached directly. The cluster's own always are."),
      credentials: secretRefSchema.optional().describe("The Secret that holds the login for the proxy."),
    })
    .optional()
    .describe("The proxy of the workers' own programs, and not of pods. A tenant's keys replace the platform's."),
  timeServers: z
    .array(field.text(timeServer))
    .optional()
    .describe("The workers' NTP servers. A tenant's replace the platform's, and both those of `airGap`."),
  trustedCAs: z
    .array(field.text(certificates))
    .register(wrongType, { message: 'This is not a list. Write each certificate as an item that starts with "- |".' })
    .optional()
    .describe("CA certificates that workers trust, as PEM or base64 of PEM. A tenant's replace the platform's."),
  registryCredentials: z
    .record(field.text(registryHost), secretRefSchema)
    .register(wrongType, { message: "This is not a map. Write {registry.example.org: {secretName: NAME}}." })
    .optional()
    .describe(
      "The Secret that holds the workers' login for each registry or mirror, by host. A tenant's entry replaces the platform's for the same host.",
    ),
};

export type OutboundSettings = z.output<z.ZodObject<typeof outboundFields>>;
export type SecretRef = z.output<typeof secretRefSchema> & { readonly namespace: string };

/** What is in force for one cluster. */
export interface Outbound {
  /** Absent if there is none. */
  readonly proxy?: {
    readonly http?: string;
    readonly https?: string;
    readonly noProxy: readonly string[];
    readonly credentials?: SecretRef;
  };
  readonly timeServers: readonly string[];
  /** One PEM bundle. */
  readonly trustedCAs?: string;
  /** In order of host. */
  readonly registryCredentials: readonly (readonly [host: string, secret: SecretRef])[];
}

/** Docker Hub is pulled from under another name, and that is the one whose login is looked up. */
export const loginHost = (host: string): string =>
  ["docker.io", "index.docker.io"].includes(host) ? "registry-1.docker.io" : host;

type Holder = OutboundSettings & {
  readonly namespace: string;
  readonly platform: OutboundSettings;
};

export function outboundOf(own: Holder): Outbound {
  const { platform } = own;
  const located = (ref?: z.output<typeof secretRefSchema>) =>
    ref?.secretName ? { ...ref, namespace: ref.namespace || own.namespace } : undefined;
  const { http, https, noProxy = [] } = { ...platform.proxy, ...own.proxy };
  // The platform's login is never sent to a tenant's own proxy.
  const hasOwnProxy = (["http", "https"] as const).some(
    (key) => own.proxy?.[key] && own.proxy[key] !== platform.proxy?.[key],
  );
  const credentials = located(own.proxy?.credentials ?? (hasOwnProxy ? undefined : platform.proxy?.credentials));
  const logins = [platform, own].flatMap(({ registryCredentials = {} }) =>
    Object.entries(registryCredentials).map(([host, ref]) => [loginHost(host), located(ref)] as const),
  );
  return {
    proxy:
      http || https
        ? { http: http || undefined, https: https || undefined, noProxy: [...noProxy].sort(), credentials }
        : undefined,
    timeServers: own.timeServers ?? platform.timeServers ?? [],
    trustedCAs: (own.trustedCAs ?? platform.trustedCAs)?.map(certificatesOf).join("") || undefined,
    registryCredentials: sortedEntries(Object.fromEntries(logins)).flatMap(([host, ref]) =>
      ref ? [[host, ref] as const] : [],
    ),
  };
}

/** @param under The platform's settings, if these are a tenant's. */
export function checkOutbound(own: OutboundSettings, report: Report, under: OutboundSettings = {}): void {
  const hosts = Object.keys(own.registryCredentials ?? {});
  for (const i of repeats(hosts, loginHost))
    report.at("registryCredentials", hosts[i]!).error("duplicate", "Docker Hub is given twice. Remove one.");
  if (!own.proxy) return;
  const { http, https } = { ...under.proxy, ...own.proxy };
  if (http && https === undefined) {
    const message =
      'Only plain HTTP goes through this proxy, and images are pulled by HTTPS. Set https too, or https: "".';
    report.at("proxy").warn("proxy", message);
  }
}
