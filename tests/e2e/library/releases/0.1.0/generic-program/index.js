// A caller's program: every component, on the generic profile, with both substrates and an air gap.
const k8s = require("@pulumi/kubernetes");
const pulumi = require("@pulumi/pulumi");
const fleet = require("pulumi-talos-fleet");

const provider = new k8s.Provider("own", { context: new pulumi.Config().require("context"), clusterIdentifier: "own" });
const platform = {
  profile: "generic",
  // The fixtures share a sandbox of the other profile, which has these two.
  kamajiApiVersion: "v1alpha1",
  dataStore: "tenant-root",
  storageClasses: ["replicated"],
  createNamespaces: true,
};

const catalog = new fleet.GoldenImageCatalog("images", { platform }, { provider });

const namespace = new k8s.core.v1.Namespace("parts", { metadata: { name: "parts" } }, { provider });
const opts = { provider, dependsOn: namespace };
const cluster = { name: "parts", namespace: "parts" };
const seed = { clusterSecret: pulumi.secret("ThrowAwayThrowAwayThrowAway00000") };
const secrets = new fleet.TalosSecrets("parts", { ...cluster, platform, seed }, opts);
const pki = new fleet.TalosPki("parts", { ...cluster, platform }, opts);
const controlPlane = new fleet.TenantControlPlane("parts", { ...cluster, platform, secrets, pki }, opts);
new fleet.WorkerPool("main", { name: "main", controlPlane, catalog }, opts);
new fleet.WorkerPool(
  "guest",
  { name: "guest", cluster, platform, secrets: secrets.tokens, join: controlPlane.join },
  { provider, dependsOn: controlPlane },
);

const tenant = new fleet.TenantCluster(
  "metal",
  {
    name: "metal",
    namespace: "metal",
    platform: {
      ...platform,
      airGap: { registry: "registry.example.test/mirror", imageFactoryURL: "https://factory.example.test" },
    },
    substrate: "proxmox",
    proxmox: {
      ipv4Config: { addresses: ["10.0.0.10-10.0.0.50"], gateway: "10.0.0.1" },
      dnsServers: ["10.0.0.2"],
      ccm: { credentialsSecretName: "pve-ccm" },
      csi: { credentialsSecretName: "pve-csi", storageClasses: [{ name: "fast", storage: "local-zfs" }] },
    },
    addons: { certManager: { enabled: true } },
    nodeGroups: {
      main: {
        resources: { cpu: 2, memory: "4Gi" },
        proxmox: { templateTags: ["talos"], network: { bridge: "vmbr0" } },
      },
    },
  },
  { provider },
);

exports.endpoint = tenant.endpoint;
exports.goldens = catalog.goldenNames;
