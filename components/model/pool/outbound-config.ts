/** What `proxy`, `timeServers`, `trustedCAs` and `registryCredentials` add to a worker's machine config. */
import { exactly } from "../../base/kubernetes/exact";
import { serviceNames, tenantDomain } from "../../base/kubernetes/names";
import { shortHash } from "../../base/values/canonical";
import { definedEntries } from "../../base/values/data";
import type { Cluster } from "../cluster/cluster";
import type { JoinInputs } from "../identity/join";
import { timeSection } from "../platform/air-gap";
import { type Outbound, outboundOf } from "../platform/outbound";
import { hasRegistryDocuments } from "../platform/registries";
import type { MachineConfig, RegistryAuthConfig, TrustedRootsConfig } from "../platform/talos-config";
import { loginPlaceholder, type Logins, proxyKey, registryKey, wantedLogins } from "./logins";
import type { Pool } from "./resolve";

/** The kubelet dials the API by name, and Talos dials the signer by the address that the name has. */
function ownDestinations(cluster: Cluster, join: JoinInputs): string[] {
  const domains = ["svc", tenantDomain, cluster.platform.clusterDomain].map((domain) => `.${domain}`);
  const { pods, services } = cluster.network;
  return ["localhost", "127.0.0.1", pods, services, join.apiAddress, ...serviceNames(cluster), ...domains];
}

function proxyVariables(proxy: NonNullable<Outbound["proxy"]>, cluster: Cluster, join: JoinInputs, logins: Logins) {
  const known = logins[proxyKey];
  const login = known ?? (proxy.credentials && loginPlaceholder(proxy.credentials));
  const user = login && [login.username, login.password].map((part) => (known ? encodeURIComponent(part) : part));
  const withLogin = (url?: string) => (user ? url?.replace("://", () => `://${user.join(":")}@`) : url);
  return definedEntries({
    http_proxy: withLogin(proxy.http),
    https_proxy: withLogin(proxy.https),
    no_proxy: [...new Set([...ownDestinations(cluster, join), ...proxy.noProxy])].join(","),
  });
}

/** @param logins A placeholder stands for each that is not among them. */
export function withOutbound(
  [main, ...others]: MachineConfig,
  pool: Pool,
  join: JoinInputs,
  logins: Logins,
): MachineConfig {
  const { cluster } = pool;
  const { airGap } = cluster.platform;
  const { proxy, timeServers, trustedCAs, registryCredentials } = outboundOf(cluster);
  const auths = registryCredentials.map(
    ([host, secret]) => [host, logins[registryKey(host)] ?? loginPlaceholder(secret)] as const,
  );
  const asDocuments = hasRegistryDocuments(pool.machine.flavour.version);
  const { registries } = main.machine;
  const inSection = asDocuments
    ? []
    : auths.map(([host, auth]) => [host, { ...registries?.config?.[host], auth }] as const);
  const machine = {
    ...main.machine,
    env: proxy && proxyVariables(proxy, cluster, join, logins),
    time: timeServers.length > 0 ? { servers: timeServers } : airGap && timeSection(airGap),
    registries: inSection[0]
      ? { ...registries, config: { ...registries?.config, ...Object.fromEntries(inSection) } }
      : registries,
  };
  const apiVersion = "v1alpha1";
  return [
    { ...main, machine },
    ...others,
    ...(asDocuments ? auths : []).map(([name, login]) =>
      exactly<RegistryAuthConfig>()({ apiVersion, kind: "RegistryAuthConfig", name, ...login }),
    ),
    ...(trustedCAs
      ? [
          exactly<TrustedRootsConfig>()({
            apiVersion,
            kind: "TrustedRootsConfig",
            name: "trusted-cas",
            certificates: trustedCAs,
          }),
        ]
      : []),
  ];
}

/** For the record of what a pool is built from. */
export function describeOutbound(cluster: Cluster): Record<string, string | undefined> {
  const { proxy, timeServers, trustedCAs } = outboundOf(cluster);
  const { airGap } = cluster.platform;
  const secrets = wantedLogins(cluster).map(
    ({ key, secret }) =>
      [key, `Secret ${secret.namespace}/${secret.secretName}, generation ${secret.generation}`] as const,
  );
  return {
    "proxy.http": proxy?.http,
    "proxy.https": proxy?.https,
    "proxy.noProxy": proxy?.noProxy.join(", ") || undefined,
    timeServers: timeServers.join(", ") || undefined,
    "platform.airGap.timeServers": airGap && !timeServers[0] ? airGap.timeServers.join(", ") || "none" : undefined,
    trustedCAs: trustedCAs && `bundle ${shortHash(trustedCAs)}`,
    ...Object.fromEntries(secrets),
  };
}
