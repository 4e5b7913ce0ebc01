/** Whether the cluster serves every kind, version and field that the fleet is written in. */
import type { JSONSchemaProps } from "kubernetes-types/apiextensions/v1";
import { groupOf, type TypeMeta } from "../../components/base/kubernetes/kind";
import { type KindName, knownKinds } from "../../components/base/kubernetes/kinds";
import { type Manifest, manifest } from "../../components/base/kubernetes/manifest";
import { isData } from "../../components/base/values/data";
import { pluralOf } from "../../components/live/cluster";
import type { LiveView } from "../../components/live/view";
import { otherVersionsOf } from "../../components/model/platform/cluster-api";
import { disksOf } from "../../components/model/substrate";
import { groupBy } from "../common/lists";
import { type Check, error, type Needs } from "./check";

const providers: Readonly<Record<string, string>> = {
  "cluster.x-k8s.io": "Cluster API",
  "addons.cluster.x-k8s.io": "Cluster API, with ClusterResourceSet turned on",
  "bootstrap.cluster.x-k8s.io": "the Talos bootstrap provider",
  "controlplane.cluster.x-k8s.io": "the Kamaji control plane provider",
  "infrastructure.cluster.x-k8s.io": "its Cluster API infrastructure provider",
  "gateway.networking.k8s.io": "Gateway API v1.5 or later, or use another controlPlane.exposure.type",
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

function versionRemedy(kind: TypeMeta, served: string[]): string {
  const other = otherVersionsOf(kind).find(({ apiVersion }) => served.includes(apiVersion));
  if (!other) return "Install a release that serves it.";
  const key = kind.kind === "KamajiControlPlane" ? "kamajiApiVersion" : "clusterApiVersion";
  return `Set platform.${key}: ${other.apiVersion.split("/")[1]}.`;
}

export const checkApis: Check = async function* (cluster, needs) {
  const written: TypeMeta[] = byKind(needs.objects).map(([first]) => first);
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

/** `kubernetes-types` leaves out the extensions to the schema. */
type Schema = JSONSchemaProps & { readonly "x-kubernetes-preserve-unknown-fields"?: boolean };

/** The paths in a value that a CRD's schema does not declare, and that the API server would refuse or drop. */
export function undeclaredFields(value: unknown, schema: Schema | undefined, path: string): string[] {
  if (Array.isArray(value)) {
    const items = Array.isArray(schema?.items) ? undefined : schema?.items;
    return value.flatMap((item) => undeclaredFields(item, items, `${path}[]`));
  }
  if (!isData(value)) return [];
  const { properties, additionalProperties } = schema ?? {};
  const isClosed = properties && !schema?.["x-kubernetes-preserve-unknown-fields"];
  return Object.entries(value).flatMap(([key, part]) => {
    const declared = properties && Object.hasOwn(properties, key) ? properties[key] : additionalProperties;
    if (declared === true) return [];
    return declared ? undeclaredFields(part, declared, `${path}.${key}`) : isClosed ? [`${path}.${key}`] : [];
  });
}

const fieldRemedies: Readonly<Record<string, string>> = {
  "spec.network.additionalServicePorts":
    "Without it no worker reaches the Talos signer. Install the Kamaji provider v0.20 or later, or Cozystack's build of v0.19.",
  "spec.source.http.checksum": "Install CDI v1.65 or later, or remove the checksum from the catalog.",
};

/** What is checked without a fleet: an object with the one field that a stock Kamaji provider is known to lack. */
async function samples(cluster: LiveView): Promise<Manifest[]> {
  const kind = await cluster.served("KamajiControlPlane");
  return kind ? [manifest(kind, { name: "" }, { spec: { version: "", network: { additionalServicePorts: [] } } })] : [];
}

export const checkFields: Check = async function* (cluster, needs) {
  for (const objects of byKind(needs.platform ? needs.objects : await samples(cluster))) {
    const [kind] = objects;
    const group = groupOf(kind);
    if (!Object.hasOwn(providers, group)) continue;
    const definition = await cluster.get("CustomResourceDefinition", undefined, `${pluralOf(kind)}.${group}`);
    const version = definition?.spec?.versions.find(({ name }) => name === kind.apiVersion.split("/")[1]);
    const schema = version?.schema?.openAPIV3Schema?.properties?.spec;
    for (const path of new Set(objects.flatMap(({ spec }) => undeclaredFields(spec, schema, "spec")))) {
      const remedy = fieldRemedies[path] ?? "Install a newer release, or correct the setting that writes it.";
      yield error(`${kind.kind}.${group}`, `Its CRD has no field ${path}. ${remedy}`);
    }
  }
};
