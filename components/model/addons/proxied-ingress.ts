/** Forwards hosts from the management cluster's ingress to the tenant's own, on its workers' node ports. */
import { ownMetadata } from "../controllers/controller";
import { kinds } from "../../values/kinds";
import { type Manifest, manifest } from "../../base/kubernetes/manifest";
import { keys, roleLabel } from "../../base/kubernetes/names";
import type { AddonContext } from "./addon";
import { ingressNodePorts, ingressRole } from "./values";

export const isProxied = ({ addons: { ingressNginx } }: AddonContext): boolean =>
  ingressNginx.enabled && ingressNginx.exposeMethod === "Proxied";

export function proxiedIngress(context: AddonContext): Manifest[] {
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

  // TLS passes through to the first path's port. The second path only makes nginx define the upstream for plain HTTP.
  const paths = [443, 80].map((number) => ({
    path: "/",
    pathType: "ImplementationSpecific",
    backend: { service: { name: metadata.name, port: { number } } },
  }));
  const upstream = `${cluster.namespace}-${metadata.name}-80`;
  const plainHttp = `if ($scheme = "http") { set $proxy_upstream_name "${upstream}"; set $proxy_host "${upstream}"; }\n`;
  const annotations = {
    "nginx.ingress.kubernetes.io/ssl-passthrough": "true",
    "nginx.ingress.kubernetes.io/ssl-redirect": "false",
    "nginx.ingress.kubernetes.io/backend-protocol": "AUTO_HTTP",
    "nginx.ingress.kubernetes.io/configuration-snippet": plainHttp,
  };
  const spec = {
    ingressClassName: cluster.platform.ingressClass || undefined,
    rules: hosts.map((host) => ({ host, http: { paths } })),
  };
  return [service, manifest(kinds.Ingress, { ...metadata, annotations }, { spec })];
}
