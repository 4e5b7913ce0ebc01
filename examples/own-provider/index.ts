/** A tenant inside a larger program: the caller's provider and namespace, a transform, and Outputs as arguments. */
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { TenantCluster } from "pulumi-talos-fleet";

const config = new pulumi.Config();

// The components read the cluster with these settings too, and never with the environment's.
const provider = new k8s.Provider("management", {
  kubeconfig: config.requireSecret("kubeconfig"),
  clusterIdentifier: "management",
  enableSecretMutable: true,
  // A run that was killed may have created objects which state does not hold.
  upsertExistingObjects: true,
});

const namespace = new k8s.core.v1.Namespace("team", { metadata: { name: "team-data" } }, { provider });

// The team's own DNS cache. Its address is unknown until the Service exists.
const resolver = new k8s.core.v1.Service(
  "resolver",
  {
    metadata: { name: "resolver", namespace: namespace.metadata.name, annotations: { "pulumi.com/skipAwait": "true" } },
    spec: { selector: { app: "dns-cache" }, ports: [{ name: "dns", port: 53, protocol: "UDP" }] },
  },
  { provider },
);

/** Labels every Kubernetes object. It leaves `spec` alone, because a template's is immutable. */
const addCostCentre: pulumi.ResourceTransform = ({ type, props, opts }) => {
  if (!type.startsWith("kubernetes:")) return undefined;
  const metadata = props.metadata as { labels?: Record<string, string> };
  const labels = { ...metadata.labels, "example.org/cost-centre": "data" };
  return { props: { ...props, metadata: { ...metadata, labels } }, opts };
};

const tenant = new TenantCluster(
  "warehouse",
  {
    name: "warehouse",
    namespace: namespace.metadata.name,
    platform: { dataStore: "tenant-root" },
    nodeGroups: { main: { minReplicas: 2, maxUnavailable: 0 } },
    addons: {
      custom: {
        probe: {
          repository: "oci://registry.example.org/charts",
          version: "1.4.0",
          // The secret stays secret in state.
          values: { dns: resolver.spec.clusterIP, apiKey: config.requireSecret("probeKey") },
        },
      },
    },
    // Secrets and run-time inputs may be Outputs. The first value of each is kept, and the rest are made or read.
    seed: { clusterSecret: config.requireSecret("clusterSecret") },
    join: { resolver: resolver.spec.clusterIP },
  },
  { provider, transforms: [addCostCentre] },
);

export const endpoint = tenant.endpoint;
