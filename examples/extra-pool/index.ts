/**
 * A GPU pool for a running cluster that something else owns: another stack, or Cozystack's chart. Here that is the
 * cluster of `../tenant`. This stack creates and deletes the pool alone.
 */
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { WorkerPool } from "pulumi-talos-fleet";

const provider = new k8s.Provider("management", {
  context: new pulumi.Config().require("context"),
  clusterIdentifier: "management",
  // A run that was killed may have created objects which state does not hold.
  upsertExistingObjects: true,
});

const pool = new WorkerPool(
  "shop-gpu",
  {
    name: "gpu",
    // State the cluster as it is. Its tokens, address and CA certificates are read once, and then kept in state.
    cluster: { name: "shop", namespace: "tenant-shop", version: "v1.35" },
    minReplicas: 1,
    maxReplicas: 4,
    maxUnavailable: 0,
    instanceType: "u1.xlarge",
    diskSize: "60Gi",
    gpus: [{ name: "nvidia.com/AD102GL_L40S" }],
    // An Image Factory schematic with NVIDIA's driver and container toolkit.
    talos: { schematicID: "990731763242a6b3cf735e49d0f550ce4068b4d0e7f4dfbb49a31799b698877e" },
  },
  { provider },
);

export const machineDeployment = pool.machineDeploymentName;
