/** Small Pulumi programs, for tests on mocks. */
import * as k8s from "@pulumi/kubernetes";
import {
  GoldenImageCatalog,
  TalosPki,
  TalosSecrets,
  TenantCluster,
  TenantControlPlane,
  WorkerPool,
} from "../../components";

const platform = { dataStore: "tenant-root" };
const pool = { minReplicas: 2, maxUnavailable: 0 };

export const tenantArgs = { name: "acme", namespace: "tenant-acme", platform, nodeGroups: { md0: pool } };

/** Every component, on a provider that names no kubeconfig, and so would use the environment's. */
export function declareEverything() {
  const opts = { provider: new k8s.Provider("management", { upsertExistingObjects: true }) };
  const catalog = new GoldenImageCatalog("images", {}, opts);
  const tenant = new TenantCluster("acme", { ...tenantArgs, catalog }, opts);
  const cluster = { name: "parts", namespace: "tenant-parts" };
  const secrets = new TalosSecrets("parts", cluster, opts);
  const pki = new TalosPki("parts", cluster, opts);
  const controlPlane = new TenantControlPlane("parts", { ...cluster, platform, secrets, pki }, opts);
  const own = new WorkerPool("own", { name: "own", ...pool, controlPlane }, opts);
  const foreign = new WorkerPool("foreign", { name: "extra", ...pool, cluster: { ...cluster, name: "theirs" } }, opts);
  return { catalog, tenant, secrets, pki, controlPlane, own, foreign };
}
