import { renderFleet } from "../../../components/model/fleet/render";
import { joinPlaceholders } from "../../../components/model/identity/join";
import { tenantManifests } from "../../../components/model/tenant/manifests";
import { poolFleet, resolved } from "../../support/fleets";
import { applied, MemoryCluster, minutesAgo } from "../../support/memory-cluster";

export const fleet = resolved(poolFleet({ minReplicas: 1, maxReplicas: 3 }, { catalog: {} }));
export const { tenant } = fleet.tenants[0];
export const tokens = {
  token: "talos1.aaaaaaaaaaaaaaaa",
  bootstrapToken: "joins1.bbbbbbbbbbbbbbbb",
  clusterId: "c".repeat(32),
  clusterSecret: "d".repeat(32),
};
export const base64 = (text) => Buffer.from(text).toString("base64");
export const inDays = (days) => minutesAgo(-days * 1440);
export const holds = (type, status = "True", more = {}) => ({ conditions: [{ type, status, ...more }] });
export const counts = (n) => ({ replicas: n, readyReplicas: n, updatedReplicas: n, availableReplicas: n });
export const worker = "acme-md0-abcde";

/** One tenant with one ready worker, in the shapes of Cluster API's v1beta1. */
export function healthyCluster(join = {}, from = fleet) {
  const catalog = renderFleet({ ...from, tenants: [] });
  const own = tenantManifests(from.tenants[0].tenant, tokens, { ...joinPlaceholders, ...join });
  const cluster = new MemoryCluster([...catalog, ...own].map((object) => applied(object)));
  const { version } = cluster.find("KamajiControlPlane").spec;
  cluster.merge("KamajiControlPlane", "", { status: { ready: true, initialized: true, version } });
  cluster.merge("DataVolume", "", { status: { phase: "Succeeded" } });
  cluster.merge("MachineDeployment", "", { spec: { replicas: 1 }, status: counts(1) });
  for (const name of ["ca", "tls-cert"]) {
    cluster.merge("Certificate", `talos-${name}`, {
      status: { ...holds("Ready"), notAfter: inDays(300), revision: 1 },
    });
  }
  cluster.add("DataStore", "tenant-root", { status: { ready: true } });
  cluster.add("TenantControlPlane", "tenant-acme/acme");
  cluster.add("ClusterResourceSetBinding", "tenant-acme/acme", {
    spec: { bindings: [{ resources: [{ name: "acme-bootstrap-tokens", applied: true }] }] },
  });
  cluster.add("KubevirtMachine", `tenant-acme/${worker}`, cluster.find("KubevirtMachineTemplate").spec.template);
  cluster.add("Machine", `tenant-acme/${worker}`, {
    metadata: { labels: { "cluster.x-k8s.io/deployment-name": "acme-md0" } },
    spec: {
      clusterName: "acme",
      bootstrap: { dataSecretName: "data" },
      infrastructureRef: { kind: "KubevirtMachine", name: worker },
    },
    status: { infrastructureReady: true, nodeRef: { name: worker }, ...holds("NodeHealthy") },
  });
  return cluster;
}
