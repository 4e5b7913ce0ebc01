/** Whether Cozystack's admission policy lets each tenant's Ingresses have their hosts. */
import { knownKinds } from "../../components/base/kubernetes/kinds";
import { isKind, type LiveObject } from "../../components/base/kubernetes/live-object";
import type { Manifest } from "../../components/base/kubernetes/manifest";
import { ifReadable, unreadable } from "../../components/live/errors";
import type { LiveView } from "../../components/live/view";
import { type Check, error, type Needs, warning } from "./check";

const hostLabel = "namespace.cozystack.io/host";

interface PublicHost {
  readonly host: string;
  /** The object that asks for it. */
  readonly object: Manifest;
}

/** Kamaji makes an Ingress for a control plane's host. */
function hostsOf(object: Manifest): string[] {
  if (isKind(object, knownKinds.Ingress)) return object.spec?.rules?.flatMap(({ host }) => host ?? []) ?? [];
  const api = isKind(object, knownKinds.KamajiControlPlane) && object.spec?.network?.ingress?.hostname;
  return api ? [api.replace(/:\d+$/, "")] : [];
}

const isWithin = (host: string, domain: string) => host === domain || host.endsWith(`.${domain}`);

/** Why the policy refuses the host, and the remedy. */
function refusal({ host, object }: PublicHost, own: string | undefined, root: string): string | undefined {
  const { namespace } = object.metadata;
  if (own === undefined) {
    return `${namespace} lacks the label ${hostLabel}. Have a Cozystack tenant make the namespace, or label it with its own domain.`;
  }
  if (isWithin(host, own)) return undefined;
  const allowed = `${own}, the host of ${namespace}`;
  if (host.startsWith("*."))
    return `a wildcard must be inside ${allowed}. List each name under addons.ingressNginx.hosts.`;
  if (!isWithin(host, root)) return undefined;
  const remedy =
    object.kind === "Ingress"
      ? `Under addons.ingressNginx.hosts, give a name inside ${own}`
      : `Set the tenant's platform.host to ${own} and leave its host unset, or give it a host inside ${own}`;
  return `it is under the root host ${root} but outside ${allowed}. ${remedy} or outside ${root}.`;
}

/** A host that is deployed already must not bar the tenant's other changes. */
async function isNew(cluster: LiveView, { host, object }: PublicHost): Promise<boolean> {
  const { namespace, name } = object.metadata;
  const kind = object.kind === "Ingress" ? "Ingress" : "KamajiControlPlane";
  const live = await ifReadable(cluster.get(kind, namespace, name));
  return live !== unreadable && !(live && hostsOf(live).includes(host));
}

const governedHosts = ({ objects }: Needs): PublicHost[] =>
  objects
    .filter(({ metadata }) => metadata.namespace?.startsWith("tenant-"))
    .flatMap((object) => hostsOf(object).map((host) => ({ host, object })));

export const checkHosts: Check = async function* (cluster, needs) {
  const hosts = governedHosts(needs);
  if (hosts.length === 0) return;
  const listed = await cluster.list("Namespace", { metadataOnly: true });
  const namespaces = new Map<string | undefined, LiveObject>(listed.map((it) => [it.metadata.name, it]));
  const hostOf = (namespace: string | undefined) => namespaces.get(namespace)?.metadata.labels?.[hostLabel];

  for (const wanted of hosts) {
    const { namespace, name } = wanted.object.metadata;
    // Another check reports a namespace that is missing.
    if (!namespaces.has(namespace) && !needs.platform?.createNamespaces) continue;
    const own = hostOf(namespace);
    // With no such label anywhere, this is not Cozystack.
    const root = hostOf("tenant-root") ?? (own && needs.platform?.oidc?.rootHost);
    const why = root && refusal(wanted, own, root);
    if (!why) continue;
    const what = wanted.object.kind === "Ingress" ? "the Ingress" : "the API's Ingress for";
    const finding = needs.forChange && !(await isNew(cluster, wanted)) ? warning : error;
    yield finding(`Host ${wanted.host}`, `Cozystack refuses ${what} ${namespace}/${name}, because ${why}`);
  }
};
