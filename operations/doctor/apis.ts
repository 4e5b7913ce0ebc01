/** Whether the cluster serves every kind, version and field that the fleet is written in. */
import { pluralOf } from "../../components/live/cluster";
import { type Inventory, type KindName, knownKinds } from "../../components/live/inventory";
import { disksOf } from "../../components/live/objects";
import { otherVersionsOf } from "../../components/model/platform/cluster-api";
import { dig, digList, isData } from "../../components/base/values/data";
import { groupOf } from "../../components/values/kinds";
import { type Kind, type Manifest, manifest } from "../../components/base/kubernetes/manifest";
import { groupBy } from "../common/lists";
import { type Check, error, type Needs } from "./check";

const providers: Readonly<Record<string, string>> = {
  "cluster.x-k8s.io": "Cluster API",
  "addons.cluster.x-k8s.io": "Cluster API, with ClusterResourceSet turned on",
  "bootstrap.cluster.x-k8s.io": "the Talos bootstrap provider",
  "controlplane.cluster.x-k8s.io": "the Kamaji control plane provider",
  "infrastructure.cluster.x-k8s.io": "its Cluster API infrastructure provider",
  "kamaji.clastix.io": "Kamaji",
  "cert-manager.io": "cert-manager",
  "cdi.kubevirt.io": "CDI",
  "kubevirt.io": "KubeVirt",
  "helm.toolkit.fluxcd.io": "Flux",
  "source.toolkit.fluxcd.io": "Flux",
  "cozystack.io": "Cozystack, or set platform.profile: generic",
  "v1.edp.epam.com": "the Keycloak operator, or use another oidc.mode",
};

const forAnyTenant: KindName[] = [
  "Cluster",
  "MachineDeployment",
  "MachineHealthCheck",
  "ClusterResourceSet",
  "KamajiControlPlane",
  "TenantControlPlane",
  "TalosConfigTemplate",
  "Certificate",
  "HelmRelease",
];

/** The kinds that controllers make from ours. Any version of them will do. */
function impliedKinds({ platform, tenants, objects }: Needs): KindName[] {
  if (!platform) return forAnyTenant;
  return [
    ...(tenants.length > 0 ? (["TenantControlPlane"] as const) : []),
    ...(objects.some((object) => disksOf(object).length > 0) ? (["VirtualMachine", "DataVolume"] as const) : []),
  ];
}

const byKind = (objects: readonly Manifest[]) => [...groupBy(objects, (o) => `${o.apiVersion} ${o.kind}`).values()];

function versionRemedy(kind: Kind, served: string[]): string {
  const other = otherVersionsOf(kind).find(({ apiVersion }) => served.includes(apiVersion));
  if (!other) return "Install a release that serves it.";
  const key = kind.kind === "KamajiControlPlane" ? "kamajiApiVersion" : "clusterApiVersion";
  return `Set platform.${key}: ${other.apiVersion.split("/")[1]}.`;
}

export const checkApis: Check = async function* (cluster, needs) {
  const written: Kind[] = byKind(needs.objects).map(([first]) => first);
  const implied = impliedKinds(needs).filter((name) => !written.some(({ kind }) => kind === name));
  for (const kind of [...written, ...implied.map((name) => knownKinds[name])]) {
    const served = await cluster.versionsOf(kind);
    const subject = `${kind.kind}.${groupOf(kind)}`;
    if (served.length === 0) {
      yield error(subject, `The cluster has no such kind. Install ${providers[groupOf(kind)] ?? "its CRD"}.`);
    } else if (written.includes(kind) && !served.includes(kind.apiVersion)) {
      const found = `The fleet writes ${kind.apiVersion}, but the cluster serves ${served.join(" and ")}.`;
      yield error(subject, `${found} ${versionRemedy(kind, served)}`);
    }
  }
};

/** The paths in a value that a CRD's schema does not declare, and that the API server would refuse or drop. */
export function undeclaredFields(value: unknown, schema: unknown, path: string): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => undeclaredFields(item, dig(schema, "items"), `${path}[]`));
  if (!isData(value)) return [];
  const isClosed = dig(schema, "properties") && !dig(schema, "x-kubernetes-preserve-unknown-fields");
  return Object.entries(value).flatMap(([key, part]) => {
    const declared = dig(schema, "properties", key) ?? dig(schema, "additionalProperties");
    return declared ? undeclaredFields(part, declared, `${path}.${key}`) : isClosed ? [`${path}.${key}`] : [];
  });
}

const fieldRemedies: Readonly<Record<string, string>> = {
  "spec.network.additionalServicePorts":
    "Without it no worker reaches the Talos signer. Install the Kamaji provider v0.20 or later, or Cozystack's build of v0.19.",
  "spec.source.http.checksum": "Install CDI v1.65 or later, or remove the checksum from the catalog.",
};

/** With no fleet, the one field that a stock release is known to lack. */
async function samples(cluster: Inventory): Promise<Manifest[]> {
  const kind = await cluster.served("KamajiControlPlane");
  return kind ? [manifest(kind, { name: "" }, { spec: { network: { additionalServicePorts: [] } } })] : [];
}

export const checkFields: Check = async function* (cluster, needs) {
  for (const objects of byKind(needs.platform ? needs.objects : await samples(cluster))) {
    const [kind] = objects;
    const group = groupOf(kind);
    if (!Object.hasOwn(providers, group)) continue;
    const definition = await cluster.get("CustomResourceDefinition", undefined, `${pluralOf(kind)}.${group}`);
    const version = digList(definition, "spec", "versions").find(
      (entry) => dig(entry, "name") === kind.apiVersion.split("/")[1],
    );
    const schema = dig(version, "schema", "openAPIV3Schema", "properties", "spec");
    for (const path of new Set(objects.flatMap(({ spec }) => undeclaredFields(spec, schema, "spec")))) {
      const remedy = fieldRemedies[path] ?? "Install a newer release, or correct the setting that writes it.";
      yield error(`${kind.kind}.${group}`, `Its CRD has no field ${path}. ${remedy}`);
    }
  }
};
