/** The logins that a worker's config holds, for registries and for its proxy. Each comes from a Secret of the user's. */
import { shortHash } from "../../base/values/canonical";
import { type Data, dig, digText } from "../../base/values/data";
import type { Cluster } from "../cluster/cluster";
import { outboundOf, type SecretRef } from "../platform/outbound";

export interface Login {
  readonly username: string;
  readonly password: string;
}

/** By the key of the fleet that asks for each. */
export type Logins = Readonly<Record<string, Login>>;

export interface WantedLogin {
  /** The key of the fleet that asks for it. */
  readonly key: string;
  readonly hosts: readonly string[];
  readonly secret: SecretRef;
}

export const proxyKey = "proxy.credentials";
export const registryKey = (host: string): string => `registryCredentials.${host}`;

export function wantedLogins(cluster: Cluster): WantedLogin[] {
  const { proxy, registryCredentials } = outboundOf(cluster);
  const hosts = [...new Set([proxy?.http, proxy?.https].flatMap((url) => url?.split("/")[2] ?? []))];
  return [
    ...(proxy?.credentials ? [{ key: proxyKey, hosts, secret: proxy.credentials }] : []),
    ...registryCredentials.map(([host, secret]) => ({ key: registryKey(host), hosts: [host], secret })),
  ];
}

/** The name under which a pool saves its logins, which is a stored format. Undefined if it has none. */
export function savedLoginsName(cluster: Cluster): string | undefined {
  const secrets = wantedLogins(cluster).map(({ key, secret }) => [key, secret]);
  return secrets.length > 0 ? `logins-${shortHash(secrets)}` : undefined;
}

/** What `render` shows, and what template names are hashed over. */
export function loginPlaceholder({ namespace, secretName, generation }: SecretRef): Login {
  const placeholder = (part: keyof Login) => `<secret:${namespace}.${secretName}.${generation}.${part}>`;
  return { username: placeholder("username"), password: placeholder("password") };
}

/** Undefined unless both parts are text. */
export function loginIn(holder: unknown): Login | undefined {
  const [username, password] = [digText(holder, "username"), digText(holder, "password")];
  return username && password ? { username, password } : undefined;
}

function proxyLoginIn(main: unknown): Login | undefined {
  const urls = ["https_proxy", "http_proxy"].map((name) => URL.parse(digText(main, "machine", "env", name) ?? ""));
  const url = urls.find((each) => each?.password);
  return url ? { username: decodeURIComponent(url.username), password: decodeURIComponent(url.password) } : undefined;
}

/** Reads the logins back from a config that was made with them. */
export function loginsIn(documents: readonly unknown[], cluster: Cluster): Logins {
  const [main] = documents;
  const registry = (host: string) =>
    documents.find((document) => dig(document, "kind") === "RegistryAuthConfig" && (document as Data).name === host) ??
    dig(main, "machine", "registries", "config", host, "auth");
  const found = wantedLogins(cluster).flatMap(({ key, hosts }) => {
    const login = key === proxyKey ? proxyLoginIn(main) : loginIn(registry(hosts[0]!));
    return login ? [[key, login] as const] : [];
  });
  return Object.fromEntries(found);
}
