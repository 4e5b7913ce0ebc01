import { existsSync } from "node:fs";
import { pluralOf, type Client } from "../kube/client";
import { readManifests } from "../kube/manifests";
import type { KubeObject } from "../kube/objects";
import type { Settings } from "../settings";
import { waitFor } from "../wait";

export interface Definition extends KubeObject {
  spec: {
    group: string;
    scope: string;
    names: { kind: string; plural: string };
    versions: { name: string; storage: boolean }[];
    conversion?: object;
  };
}

/** The kinds that must exist, by API version. One for which no CRD is given is declared without a schema. */
const KINDS: Record<string, string[]> = {
  "cluster.x-k8s.io/v1beta1": ["Cluster", "MachineDeployment", "MachineSet", "Machine", "MachineHealthCheck"],
  "addons.cluster.x-k8s.io/v1beta1": ["ClusterResourceSet", "ClusterResourceSetBinding"],
  "bootstrap.cluster.x-k8s.io/v1alpha3": ["TalosConfigTemplate", "TalosConfig"],
  "bootstrap.cluster.x-k8s.io/v1beta1": ["KubeadmConfigTemplate", "KubeadmConfig"],
  "controlplane.cluster.x-k8s.io/v1alpha1": ["KamajiControlPlane"],
  "infrastructure.cluster.x-k8s.io/v1alpha1": ["Kubevirt", "Proxmox"].flatMap((provider) =>
    ["Cluster", "MachineTemplate", "Machine"].map((kind) => provider + kind),
  ),
  "kamaji.clastix.io/v1alpha1": ["TenantControlPlane", "DataStore"],
  "cdi.kubevirt.io/v1beta1": ["DataVolume", "DataSource", "StorageProfile"],
  "kubevirt.io/v1": ["VirtualMachine"],
  "instancetype.kubevirt.io/v1beta1": ["VirtualMachineClusterInstancetype"],
  "gateway.networking.k8s.io/v1": ["TLSRoute"],
  "cert-manager.io/v1": ["Issuer", "Certificate"],
  "helm.toolkit.fluxcd.io/v2": ["HelmRelease"],
  "source.toolkit.fluxcd.io/v1": ["HelmChart", "HelmRepository", "OCIRepository", "ExternalArtifact"],
  "cozystack.io/v1alpha1": ["WorkloadMonitor"],
  "v1.edp.epam.com/v1": ["KeycloakClient", "KeycloakClientScope"],
  "cilium.io/v2": ["CiliumNetworkPolicy"],
};
const CLUSTER_SCOPED = ["DataStore", "StorageProfile", "VirtualMachineClusterInstancetype"];
const CLUSTER_API_GROUPS = ["cluster.x-k8s.io", "addons.cluster.x-k8s.io"];
const COZYSTACK_GROUPS = ["cozystack.io", "v1.edp.epam.com", "cilium.io"];
const KAMAJI_GROUP = "controlplane.cluster.x-k8s.io";
const ANY_CONTENT = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };

export const isDefinition = (object: KubeObject): object is Definition => object.kind === "CustomResourceDefinition";

const storedVersion = ({ spec }: Definition) => spec.versions.find((version) => version.storage)?.name ?? "";

export const storedVersions = (definitions: Definition[]): Map<string, string> =>
  new Map(definitions.map((crd) => [crd.spec.names.kind, `${crd.spec.group}/${storedVersion(crd)}`]));

/** Every CRD of the profile, except those that the real Cluster API brings. */
export function providerDefinitions({ profile, crds, tools }: Settings): Definition[] {
  const generic = profile === "generic";
  const read = (folder?: string) => (folder && existsSync(folder) ? readManifests(folder).filter(isDefinition) : []);
  const declared = Object.entries(KINDS).flatMap(([apiVersion, kinds]) => {
    const [group = "", version = ""] = apiVersion.split("/");
    if (CLUSTER_API_GROUPS.includes(group)) return kinds.map((kind) => schemaless(group, kind, [version, "v1beta2"]));
    return kinds.map((kind) => schemaless(group, kind, [generic && group === KAMAJI_GROUP ? "v1alpha2" : version]));
  });
  const serves = (crd: Definition, version: string) => crd.spec.versions.some(({ name }) => name === version);
  const suitsProfile = (crd: Definition) => {
    if (crd.spec.group === KAMAJI_GROUP) return serves(crd, generic ? "v1alpha2" : "v1alpha1");
    return !(generic && CLUSTER_API_GROUPS.includes(crd.spec.group)) || serves(crd, "v1beta2");
  };
  const given = [...read(crds && `${crds}-stock`), ...read(crds)].filter(suitsProfile);
  const leftOut = [...(generic ? COZYSTACK_GROUPS : []), ...(tools.clusterApiManifests ? CLUSTER_API_GROUPS : [])];
  const lastOfEachName = new Map([...declared, ...given].map((crd) => [crd.metadata.name, crd]));
  return [...lastOfEachName.values()].filter((crd) => !leftOut.includes(crd.spec.group)).map(withContract);
}

/**
 * The server rewrites a new CRD several times before it serves it, and each write costs as much as the schema is large.
 * So a CRD is established without its schema, and then gets it in one write.
 */
export async function installDefinitions(client: Client, definitions: Definition[]): Promise<void> {
  await Promise.all(definitions.map((definition) => client.create(withoutSchema(definition))));
  for (const { apiVersion, metadata } of definitions) {
    await waitFor(`the CRD ${metadata.name}`, async () => {
      const live = await client.call<Definition>(
        "GET",
        `/apis/${apiVersion}/customresourcedefinitions/${metadata.name}`,
      );
      return live.status?.conditions?.some(({ type, status }) => type === "Established" && status === "True");
    });
  }
  await Promise.all(definitions.map((definition) => client.patch(definition, { spec: withoutProse(definition.spec) })));
}

function withoutSchema(crd: Definition): Definition {
  const versions = crd.spec.versions.map(({ name, storage }) => ({ name, storage, served: true, schema: ANY_CONTENT }));
  return { ...crd, spec: { ...crd.spec, versions } };
}

/** Descriptions are most of a schema's text, and only `kubectl explain` reads them. A field of that name is an object. */
function withoutProse(spec: Definition["spec"]): unknown {
  const isProse = (key: string, value: unknown) => key === "description" && typeof value === "string";
  return JSON.parse(JSON.stringify(spec, (key, value: unknown) => (isProse(key, value) ? undefined : value)));
}

function schemaless(group: string, kind: string, versions: string[]): Definition {
  const plural = pluralOf(kind);
  // The API server takes a CRD of such a group only with this.
  const annotations = group.endsWith(".k8s.io") ? { "api-approved.kubernetes.io": "unapproved, simulated" } : undefined;
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}`, annotations },
    spec: {
      group,
      scope: CLUSTER_SCOPED.includes(kind) ? "Cluster" : "Namespaced",
      names: { kind, plural },
      versions: versions.map((name, index) => ({
        name,
        served: true,
        storage: index === 0,
        subresources: { status: {} },
        schema: ANY_CONTENT,
      })),
    },
  };
}

/** Cluster API finds a provider's version through a label on its CRD, which installers normally add. */
function withContract(crd: Definition): Definition {
  const labels = crd.metadata.labels ?? {};
  const labelled = Object.keys(labels).some((label) => label.startsWith("cluster.x-k8s.io/v1beta"));
  if (labelled || !crd.spec.group.endsWith(".cluster.x-k8s.io")) return crd;
  const version = storedVersion(crd);
  const contract = crd.spec.group === KAMAJI_GROUP && version === "v1alpha2" ? "v1beta2" : "v1beta1";
  return { ...crd, metadata: { ...crd.metadata, labels: { ...labels, [`cluster.x-k8s.io/${contract}`]: version } } };
}
