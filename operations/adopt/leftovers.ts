/** Sorts a release's objects into those that the stack takes, those that go, and those that stay as they are. */
import { show } from "../../components/base/checks/problems";
import type { Kind } from "../../components/base/kubernetes/kind";
import { kinds, knownKinds } from "../../components/base/kubernetes/kinds";
import { isKind, type LiveObject } from "../../components/base/kubernetes/live-object";
import type { Manifest } from "../../components/base/kubernetes/manifest";
import { keys, tenantId } from "../../components/base/kubernetes/names";
import type { LiveCluster } from "../../components/live/cluster";
import { releaseOf } from "../../components/live/helm";
import { atVersion, stackOf, templatesOf, titleOf } from "../../components/live/objects";
import { substrateOf } from "../../components/model/substrate";
import { tenantManifests } from "../../components/model/tenant/manifests";
import type { Tenant } from "../../components/model/tenant/resolve";

export interface Leftovers {
  readonly taken: readonly { readonly object: LiveObject; readonly wanted?: Manifest }[];
  /** The chart's Jobs, and rights that served them or that the stack grants under other names. */
  readonly obsolete: readonly LiveObject[];
  readonly kept: readonly { readonly object: LiveObject; readonly why: string }[];
}

const clusterWide = [kinds.ClusterRole, kinds.ClusterRoleBinding];
const disposable = [
  kinds.Job,
  kinds.CiliumNetworkPolicy,
  kinds.ServiceAccount,
  kinds.Role,
  kinds.RoleBinding,
  ...clusterWide,
];
const optional = [
  kinds.KubeadmConfigTemplate,
  kinds.Service,
  kinds.Ingress,
  kinds.KeycloakClient,
  kinds.KeycloakClientScope,
];

async function objectsOf(live: LiveCluster, { controlPlane: { cluster } }: Tenant, manifests: Manifest[]) {
  const written = manifests.map(({ kind, apiVersion }) => atVersion<Kind>(knownKinds[kind], apiVersion));
  const all: Kind[] = [...written, ...disposable, ...optional];
  const distinct = new Map(all.map((kind) => [kind.kind, kind]));
  const lists = await Promise.all([
    ...[...distinct.values()].map((kind) =>
      live.list(kind, clusterWide.some((wide) => wide.kind === kind.kind) ? undefined : cluster.namespace),
    ),
    live.list(kinds.RoleBinding, "kube-system"),
  ]);
  return lists.flat().filter((object) => releaseOf(object) && tenantId(releaseOf(object)!) === tenantId(cluster));
}

/** Flux uninstalls an addon when one of these fields changes, and the addon may be the tenant's network. */
export function reinstallProblems(object: LiveObject, wanted: Manifest): string[] {
  if (!isKind(object, kinds.HelmRelease) || !isKind(wanted, kinds.HelmRelease)) return [];
  return (["releaseName", "targetNamespace", "storageNamespace"] as const).flatMap((field) => {
    const [from, to] = [object.spec?.[field], wanted.spec?.[field]];
    if (from === to) return [];
    return [
      `Flux would uninstall ${titleOf(object)}, as its ${field} would go from ${show(from ?? "")} to ${show(to)}. ` +
        "Upgrade Cozystack first, so that its own chart moves the addon.",
    ];
  });
}

export async function sortLeftovers(live: LiveCluster, tenant: Tenant): Promise<Leftovers> {
  const { cluster } = tenant.controlPlane;
  const { Cluster, MachineSet, MachineDeployment } = cluster.platform.clusterApi.kinds;
  const manifests = tenantManifests(tenant);
  const wanted = new Map(manifests.map((manifest) => [titleOf(manifest), manifest]));
  const ofCluster = <K extends Kind>(kind: K) =>
    live.list(kind, cluster.namespace, { [keys.clusterName]: cluster.name });
  const [objects, deployments, sets, clusters] = await Promise.all([
    objectsOf(live, tenant, manifests),
    ofCluster(MachineDeployment),
    ofCluster(MachineSet),
    live.list(Cluster),
  ]);
  const withWorkers = sets.filter(({ spec, status }) => spec?.replicas || status?.replicas);
  const onKubeadm = [...deployments, ...withWorkers].some(
    (user) => templatesOf(user).config?.kind === kinds.KubeadmConfigTemplate.kind,
  );
  const namesake = clusters.find(
    (other) =>
      other.metadata.name === cluster.name && other.metadata.namespace !== cluster.namespace && !stackOf(other),
  );

  const whyKept = (object: LiveObject): string | undefined => {
    const { kind, metadata } = object;
    if (
      kind === kinds.KubeadmConfigTemplate.kind ||
      (kind === "Secret" && metadata.name === `${cluster.name}-patch-containerd`)
    ) {
      return onKubeadm ? "kubeadm workers need it until their roll ends. Run adopt again then, and it goes" : undefined;
    }
    if (kind === substrateOf(cluster).machineTemplateKind.kind) return "an older MachineSet may need it";
    if (!disposable.some((each) => each.kind === kind)) return "the fleet has nothing in its place";
    // The chart leaves the namespace out of these names, so they can serve another tenant.
    const subjects = isKind(object, kinds.ClusterRoleBinding) ? object.subjects : undefined;
    const strangers = subjects?.some(({ namespace = cluster.namespace }) => namespace !== cluster.namespace);
    const shared = !metadata.namespace && metadata.name.startsWith(`${cluster.name}-`) && (namesake ?? strangers);
    return shared ? "a tenant of the same name in another namespace may rely on it" : undefined;
  };
  const isTaken = (object: LiveObject) => wanted.has(titleOf(object)) || stackOf(object);
  const rest = objects.filter((object) => !isTaken(object)).map((object) => ({ object, why: whyKept(object) }));
  return {
    taken: objects.filter(isTaken).map((object) => ({ object, wanted: wanted.get(titleOf(object)) })),
    obsolete: rest.filter(({ why }) => !why).map(({ object }) => object),
    kept: rest.flatMap(({ object, why }) => (why ? [{ object, why }] : [])),
  };
}
