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
});

// What decides a name is plain text. `dependsOn` does the waiting.
const namespaceName = "team-data";
const namespace = new k8s.core.v1.Namespace("team", { metadata: { name: namespaceName } }, { provider });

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
    namespace: namespaceName,
    platform: { dataStore: "tenant-root" },
    nodeGroups: { main: { minReplicas: 2 } },
    // Secrets and run-time inputs may be Outputs. The first value of each is kept, and the rest are made or read.
    seed: { clusterSecret: config.requireSecret("clusterSecret") },
    join: { resolver: resolver.spec.clusterIP },
  },
  { provider, dependsOn: namespace, transforms: [addCostCentre] },
);

export const endpoint = tenant.endpoint;
