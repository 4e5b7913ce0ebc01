/** A whole tenant: a control plane, two pools that clone one golden image, and addons. */
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { GoldenImageCatalog, type PlatformArgs, TenantCluster } from "pulumi-talos-fleet";

const provider = new k8s.Provider("management", {
  context: new pulumi.Config().require("context"),
  // New credentials or a new endpoint then replace nothing.
  clusterIdentifier: "management",
  // Rotating a token would otherwise replace a protected Secret.
  enableSecretMutable: true,
  // A run that was killed may have created objects which state does not hold.
  upsertExistingObjects: true,
});

const platform: PlatformArgs = {
  dataStore: "tenant-root",
  // Under its root host, Cozystack admits only the host of the tenant's namespace.
  host: "shop.example.org",
  ingressClass: "tenant-root",
  createNamespaces: true,
};

// With no `images`, it holds one golden of the default Talos version.
const catalog = new GoldenImageCatalog("images", { platform }, { provider });

const tenant = new TenantCluster(
  "shop",
  {
    name: "shop",
    namespace: "tenant-shop",
    version: "v1.35",
    platform,
    catalog,
    addons: { certManager: { enabled: true }, ingressNginx: { enabled: true, hosts: ["shop.example.net"] } },
    nodeGroups: {
      web: { minReplicas: 2, maxReplicas: 5, maxUnavailable: 0, instanceType: "u1.large", roles: ["ingress-nginx"] },
      batch: { maxReplicas: 3, maxUnavailable: 0, resources: { cpu: 4, memory: "16Gi" }, diskSize: "40Gi" },
    },
  },
  { provider },
);

export const endpoint = tenant.endpoint;
export const kubeconfigSecret = tenant.kubeconfigSecretName;
