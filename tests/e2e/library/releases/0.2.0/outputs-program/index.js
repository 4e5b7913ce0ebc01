// A caller's program: Outputs as arguments, and a registry's login from a Secret.
const k8s = require("@pulumi/kubernetes");
const pulumi = require("@pulumi/pulumi");
const fleet = require("pulumi-talos-fleet");

const context = new pulumi.Config().require("context");
const provider = new k8s.Provider("own", { context, clusterIdentifier: "own", upsertExistingObjects: true });

const home = new k8s.core.v1.Namespace("home", { metadata: { name: "wired" } }, { provider });
const login = new k8s.core.v1.Secret(
  "login",
  {
    metadata: { name: "login", namespace: home.metadata.name },
    stringData: { username: "puller", password: "ThrowAwayThrowAway" },
  },
  { provider },
);

const tenant = new fleet.TenantCluster(
  "wired",
  {
    name: "wired",
    namespace: home.metadata.name,
    platform: { profile: "generic", kamajiApiVersion: "v1alpha1", dataStore: "tenant-root" },
    registryCredentials: { "registry.example.test": { secretName: "login" } },
    addons: { velero: { enabled: true, valuesOverride: { bucket: pulumi.secret("throw-away") } } },
    nodeGroups: { main: { maxReplicas: pulumi.output(3) } },
  },
  { provider, dependsOn: login },
);

exports.endpoint = tenant.endpoint;
