/** A tenant, and something inside it, from one program. */
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { TenantCluster } from "pulumi-talos-fleet";

const management = new k8s.Provider("management", {
  context: new pulumi.Config().require("context"),
  clusterIdentifier: "management",
  enableSecretMutable: true,
  upsertExistingObjects: true,
});

const home = new k8s.core.v1.Namespace("tenant-lab", {}, { provider: management });

const lab = new TenantCluster(
  "lab",
  {
    name: "lab",
    namespace: home.metadata.name,
    // The machine that runs Pulumi must be able to reach lab.lab.example.org.
    platform: { dataStore: "tenant-root", host: "lab.example.org" },
    nodeGroups: { main: { maxUnavailable: 0 } },
    kubeconfig: {},
  },
  { provider: management },
);

const provider = new k8s.Provider("tenant", {
  kubeconfig: lab.kubeconfig,
  // A renewed certificate or a new host then replaces nothing in the tenant.
  clusterIdentifier: "lab",
  upsertExistingObjects: true,
});

const apps = new k8s.core.v1.Namespace("apps", { metadata: { name: "apps" } }, { provider });

new k8s.core.v1.ResourceQuota(
  "apps",
  {
    // Only a running controller manager fills in a quota's status, and nothing here needs it.
    metadata: { name: "apps", namespace: apps.metadata.name, annotations: { "pulumi.com/skipAwait": "true" } },
    spec: { hard: { pods: "100" } },
  },
  { provider },
);
