/** A tenant as someone might write it without the components. It passes the invariants until a test changes it. */
import { goldenNamed, schematicID } from "../../support/fleets";

export const namespace = "by-hand";
export const imageUrl = (version = "v1.13.6", schematic = schematicID) =>
  `https://factory.talos.dev/image/${schematic}/${version}/openstack-amd64.raw.xz`;
export const installer = (version = "v1.13.6", schematic = schematicID) =>
  `factory.talos.dev/installer/${schematic}:${version}`;
export const kubelet = (version = "v1.35.6") => `ghcr.io/siderolabs/kubelet:${version}`;

const object = (apiVersion, kind, metadata, spec) => ({ apiVersion, kind, metadata: { namespace, ...metadata }, spec });
const storage = (size, storageClassName) => ({ resources: { requests: { storage: size } }, storageClassName });

export const golden = ({
  name = goldenNamed(),
  url = imageUrl(),
  size = "6Gi",
  storageClass = "replicated",
  annotations = {},
} = {}) =>
  object(
    "cdi.kubevirt.io/v1beta1",
    "DataVolume",
    { name, namespace: "cozy-public", annotations },
    { source: { http: { url } }, storage: storage(size, storageClass) },
  );

export const cloneOf = (name = goldenNamed(), from = "cozy-public") => ({ pvc: { namespace: from, name } });

export function machine({
  name = "md0",
  source = cloneOf(),
  size = "20Gi",
  storageClass = "replicated",
  annotations = {},
} = {}) {
  const disk = { metadata: { name: "system", annotations }, spec: { source, storage: storage(size, storageClass) } };
  const spec = { template: { spec: { virtualMachineTemplate: { spec: { dataVolumeTemplates: [disk] } } } } };
  return object("infrastructure.cluster.x-k8s.io/v1alpha1", "KubevirtMachineTemplate", { name }, spec);
}

export const vmOf = (template) => template.spec.template.spec.virtualMachineTemplate.spec;

export const proxmoxMachine = () =>
  object(
    "infrastructure.cluster.x-k8s.io/v1alpha1",
    "ProxmoxMachineTemplate",
    { name: "md0" },
    { template: { spec: { templateSelector: { matchTags: ["talos"] } } } },
  );

/** The text of a machine config. `more` are further documents. */
export function configText({ kubeletImage = kubelet(), installerImage = installer(), ...rest } = {}, ...more) {
  const main = { machine: { kubelet: { image: kubeletImage }, install: { image: installerImage }, ...rest } };
  return [main, ...more].map((document) => JSON.stringify(document)).join("\n---\n");
}

/** @param facts What its annotation states, if it is to have one. */
export function config({ name = "md0", data = configText(), facts = undefined, ...more } = {}) {
  const stated = facts && { kubeletImage: kubelet(), installerImage: installer(), ...facts };
  return object(
    "bootstrap.cluster.x-k8s.io/v1alpha3",
    "TalosConfigTemplate",
    { name, annotations: stated ? { "talos-fleet/config-facts": JSON.stringify(stated) } : {} },
    { template: { spec: { generateType: "none", data, ...more } } },
  );
}

export function deployment({
  name = "md0",
  api = "v1beta1",
  version = "v1.35.6",
  machineKind = "KubevirtMachineTemplate",
  machineName = name,
  configName = name,
  annotations = {},
  ...more
} = {}) {
  const reference = (group, groupVersion, kind, name) =>
    api === "v1beta1" ? { apiVersion: `${group}/${groupVersion}`, kind, name } : { apiGroup: group, kind, name };
  const spec = {
    clusterName: "acme",
    version,
    bootstrap: { configRef: reference("bootstrap.cluster.x-k8s.io", "v1alpha3", "TalosConfigTemplate", configName) },
    infrastructureRef: reference("infrastructure.cluster.x-k8s.io", "v1alpha1", machineKind, machineName),
  };
  const labels = { pool: name };
  return object(
    `cluster.x-k8s.io/${api}`,
    "MachineDeployment",
    { name, annotations },
    { clusterName: "acme", selector: { matchLabels: labels }, template: { metadata: { labels }, spec }, ...more },
  );
}

export const healthCheck = (spec = {}, api = "v1beta1") =>
  object(
    `cluster.x-k8s.io/${api}`,
    "MachineHealthCheck",
    { name: "md0" },
    { clusterName: "acme", selector: { matchLabels: { pool: "md0" } }, ...spec },
  );

export const signer = (more = {}, securityContext = {}) => ({
  name: "talos-csr-signer",
  image: `ghcr.io/clastix/talos-csr-signer@sha256:${"0".repeat(64)}`,
  securityContext: {
    runAsNonRoot: true,
    readOnlyRootFilesystem: true,
    allowPrivilegeEscalation: false,
    capabilities: { drop: ["ALL"] },
    seccompProfile: { type: "RuntimeDefault" },
    ...securityContext,
  },
  ...more,
});

export const controlPlane = ({
  name = "acme",
  api = "v1alpha1",
  containers = [signer()],
  volumes = [],
  ...more
} = {}) =>
  object(
    `controlplane.cluster.x-k8s.io/${api}`,
    "KamajiControlPlane",
    { name },
    { version: "v1.35.6", deployment: { extraContainers: containers, extraVolumes: volumes }, ...more },
  );

/** Kamaji's own kind, which a program may declare without Cluster API. */
export const tenantControlPlane = (deployment = {}) =>
  object(
    "kamaji.clastix.io/v1alpha1",
    "TenantControlPlane",
    { name: "acme" },
    { kubernetes: { version: "v1.35.6" }, controlPlane: { deployment } },
  );

export const helmRelease = (values) =>
  object("helm.toolkit.fluxcd.io/v2", "HelmRelease", { name: "addon" }, { values });

/** The whole tenant, with any object replaced or, if it is null, left out. */
export const tenant = (changed = {}) =>
  Object.values({
    golden: golden(),
    controlPlane: controlPlane(),
    machine: machine(),
    config: config(),
    deployment: deployment(),
    ...changed,
  }).filter(Boolean);
