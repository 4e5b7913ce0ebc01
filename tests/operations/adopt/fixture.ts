/**
 * Two small Helm releases, in the shape of the oracle's cases, for a checkout that has no oracle. They hold only what
 * a survey reads. The contents of the templates come from our own renderer, so they say nothing of Cozystack's chart.
 */
import { knownKinds } from "../../../components/base/kubernetes/kinds";
import { machineConfigDocuments } from "../../../components/model/pool/machine-config";
import { standIns } from "../../oracle/cases";
import { fleetOf, goldenNamed, platform, resolved, schematicID } from "../../support/fleets";

const name = "kubernetes-wren";
const namespace = "tenant-lab";
const version = "v1.35.6";

const [pool] = resolved(fleetOf({ name, namespace, version })).tenants[0].tenant.pools;

const object = (kind, objectName, body = {}) => ({
  apiVersion: knownKinds[kind].apiVersion.replace("v1beta2", "v1beta1"),
  kind,
  metadata: { name: objectName },
  ...body,
});

const addon = (suffix, values) =>
  object("HelmRelease", `${name}-${suffix}`, {
    spec: { releaseName: suffix, targetNamespace: `cozy-${suffix}`, storageNamespace: `cozy-${suffix}`, values },
  });

const machineTemplate = object("KubevirtMachineTemplate", `${name}-md0-0a1b2c`, {
  spec: { template: { spec: pool.machine.spec } },
});

const configTemplate = object("TalosConfigTemplate", `${name}-md0`, {
  metadata: { name: `${name}-md0`, namespace },
  spec: { template: { spec: { data: machineConfigDocuments(pool, standIns.tokens, standIns.join) } } },
});

const referenceTo = ({ apiVersion, kind, metadata }) => ({ apiVersion, kind, name: metadata.name });

/** A tenant with no values of its own, and so with the one pool md0. */
export const tenantRelease = {
  chart: "kubernetes",
  name,
  namespace,
  values: {},
  platform: {
    _namespace: {
      etcd: platform.dataStore,
      host: platform.host,
      ingress: platform.ingressClass,
      monitoring: platform.monitoringNamespace,
    },
  },
  live: [],
  objects: [
    object("Cluster", name, { spec: { clusterNetwork: { pods: { cidrBlocks: [pool.cluster.network.pods] } } } }),
    object("KamajiControlPlane", name, {
      spec: {
        version,
        dataStoreName: platform.dataStore,
        deployment: {},
        network: { ingress: { hostname: `${name}.${platform.host}:443`, className: platform.ingressClass } },
      },
    }),
    object("MachineDeployment", `${name}-md0`, {
      spec: {
        clusterName: name,
        template: {
          spec: {
            version,
            infrastructureRef: referenceTo(machineTemplate),
            bootstrap: { configRef: referenceTo(configTemplate) },
          },
        },
      },
    }),
    object("MachineHealthCheck", `${name}-md0`, { spec: { clusterName: name } }),
    machineTemplate,
    configTemplate,
    object("Secret", `${name}-talos-secrets`, {
      data: Object.fromEntries(Object.entries(standIns.tokens).map(([key, value]) => [key, btoa(value)])),
    }),
    addon("cilium", {}),
    addon("csi", { storageClasses: {} }),
    object("ServiceAccount", `${name}-cleanup`),
  ],
};

/** A release that holds the default golden. */
export const goldenRelease = {
  chart: "kubernetes-worker-image",
  name: "worker-images",
  namespace: "cozy-system",
  values: {},
  platform: {},
  objects: [
    object("DataVolume", goldenNamed(), {
      metadata: { name: goldenNamed(), namespace: "cozy-public" },
      spec: {
        source: { http: { url: `https://factory.talos.dev/image/${schematicID}/v1.13.6/openstack-amd64.raw.xz` } },
        storage: { resources: { requests: { storage: "6Gi" } }, storageClassName: "replicated" },
      },
    }),
  ],
};
