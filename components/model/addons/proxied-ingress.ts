/** Forwards hosts from the management cluster's ingress to the tenant's own, on its workers' node ports. */
import { type Report, show } from "../../base/checks/problems";
import { kinds } from "../../base/kubernetes/kinds";
import { type Manifest, manifest } from "../../base/kubernetes/manifest";
import { keys, roleLabel } from "../../base/kubernetes/names";
import { ownMetadata } from "../controllers/controller";
import type { AddonContext, AddonSet } from "./addon";
import { ingressNodePorts, ingressRole } from "./values";

export const isProxied = ({ addons: { ingressNginx } }: AddonContext): boolean =>
  ingressNginx.enabled && ingressNginx.exposeMethod === "Proxied";

/** TLS passes through only for an exact name. For a wildcard nginx ends it, and must choose the port by the scheme. */
export const isWildcard = (host: string): boolean => host.startsWith("*.");

/**
 * A wildcard that covers the API's host does no harm, since nginx prefers the exact name.
 * @param apiHosts Every name under which the tenant's API is served.
 * @param report The tenant's.
 */
export function checkOwnHosts(context: AddonContext, apiHosts: readonly string[], report: Report): void {
  if (!isProxied(context)) return;
  const taken = new Set(apiHosts);
  context.addons.ingressNginx.hosts.forEach((host, index) => {
    if (!taken.has(host)) return;
    const fault = `The host ${show(host)} is also that of this tenant's API, and only one of the two can get its traffic.`;
    report
      .at("addons", "ingressNginx", "hosts", index)
      .hazard("name-collision", `${fault} Remove it here, or give the API another host.`, host);
  });
}

const needsSnippet = (set: AddonSet, { addons }: AddonContext) =>
  set.ingressTakesSnippets || addons.ingressNginx.hosts.some(isWildcard);

/** The second "/" then only makes nginx define this upstream. */
const plainHttpSnippet = (upstream: string) => ({
  "nginx.ingress.kubernetes.io/configuration-snippet": `if ($scheme = "http") { set $proxy_upstream_name "${upstream}"; set $proxy_host "${upstream}"; }\n`,
});

/** nginx tries the longest pattern first, so this one takes every request that does not pass through. */
const plainHttpPattern = { annotations: { "nginx.ingress.kubernetes.io/use-regex": "true" }, path: "/.*" };

export function proxiedIngress(set: AddonSet, context: AddonContext): Manifest[] {
  if (!isProxied(context)) return [];
  const { cluster } = context;
  const { hosts } = context.addons.ingressNginx;
  const metadata = ownMetadata(cluster, "ingress-nginx", cluster.platform.profile.exposedLabels(cluster));
  const service = manifest(kinds.Service, metadata, {
    spec: {
      selector: { [keys.clusterName]: cluster.name, [roleLabel(ingressRole)]: "" },
      ports: [
        { name: "http", appProtocol: "http", port: 80, targetPort: ingressNodePorts.http },
        { name: "https", appProtocol: "https", port: 443, targetPort: ingressNodePorts.https },
      ],
    },
  });
  if (hosts.length === 0) return [service];

  const { annotations: own, path } = needsSnippet(set, context)
    ? { annotations: plainHttpSnippet(`${cluster.namespace}-${metadata.name}-80`), path: "/" }
    : plainHttpPattern;
  const to = (number: number) => ({
    pathType: "ImplementationSpecific",
    backend: { service: { name: metadata.name, port: { number } } },
  });
  // TLS passes through to the port of the first path that is "/".
  const paths = [
    { path: "/", ...to(443) },
    { path, ...to(80) },
  ];
  const annotations = {
    "nginx.ingress.kubernetes.io/ssl-passthrough": "true",
    "nginx.ingress.kubernetes.io/ssl-redirect": "false",
    "nginx.ingress.kubernetes.io/backend-protocol": "AUTO_HTTP",
    ...own,
  };
  const spec = {
    ingressClassName: cluster.platform.ingressClass || undefined,
    rules: hosts.map((host) => ({ host, http: { paths } })),
  };
  return [service, manifest(kinds.Ingress, { ...metadata, annotations }, { spec })];
}
