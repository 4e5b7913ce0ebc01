import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { issue } from "../certificates";
import { kubeconfigText } from "../kube/kubeconfig";
import { layout } from "../paths";
import { CONTEXT, type Settings } from "../settings";
import { programPath } from "../tools";
import { startApiServer, type ApiServer } from "./api-server";
import { startClusterApi } from "./cluster-api";
import { Daemon } from "./daemon";
import { installDefinitions, providerDefinitions, storedVersions } from "./definitions";
import { installFixtures } from "./fixtures";
import { immutabilityPolicies } from "./immutability";
import { freePort } from "./ports";

export interface ManagementCluster {
  /** The URL of etcd, which the tenants' API servers share. */
  readonly etcd: string;
  readonly apiServer: ApiServer;
  /** The stored API version of each custom kind. */
  readonly versions: ReadonlyMap<string, string>;
}

export async function startManagementCluster(settings: Settings): Promise<ManagementCluster> {
  const files = layout(settings.dir);
  const etcd = await startEtcd(settings);
  const ca = await issue({ commonName: "talos-fleet sandbox", isCA: true });
  const apiServer = await startApiServer(settings, { name: "management", etcd, ca, serviceRange: "10.96.0.0/16" });
  const { admin } = apiServer;
  writeFileSync(files.kubeconfig, kubeconfigText(CONTEXT, admin.connection), { mode: 0o600 });

  for (const policy of immutabilityPolicies()) await admin.create(policy);
  const providers = providerDefinitions(settings);
  await installDefinitions(admin, providers);
  const versions = storedVersions([...providers, ...(await startClusterApi(settings, admin, ca))]);

  // Started last, because the garbage collector looks for new kinds only every 30 s.
  await new Daemon({
    program: programPath(settings.tools, "kube-controller-manager"),
    log: join(files.logs, "kube-controller-manager.log"),
    flags: {
      kubeconfig: files.kubeconfig,
      controllers: "garbagecollector,namespace,clusterrole-aggregation",
      "leader-elect": false,
      "secure-port": 0,
      "kube-api-qps": 200,
      "kube-api-burst": 400,
    },
  }).start();
  await installFixtures(admin, settings.profile);
  return { etcd, apiServer, versions };
}

async function startEtcd(settings: Settings): Promise<string> {
  const { run, logs } = layout(settings.dir);
  const clients = `http://127.0.0.1:${await freePort()}`;
  const peers = `http://127.0.0.1:${await freePort()}`;
  await new Daemon({
    program: programPath(settings.tools, "etcd"),
    // Before 3.5, etcd starts on ARM only when told to.
    env: process.arch === "arm64" ? { ETCD_UNSUPPORTED_ARCH: "arm64" } : {},
    log: join(logs, "etcd.log"),
    ready: () =>
      fetch(`${clients}/health`).then(
        (response) => response.ok,
        () => false,
      ),
    flags: {
      "data-dir": join(run, "etcd"),
      "listen-client-urls": clients,
      "advertise-client-urls": clients,
      "listen-peer-urls": peers,
      "initial-advertise-peer-urls": peers,
      "initial-cluster": `default=${peers}`,
      "unsafe-no-fsync": true,
    },
  }).start();
  return clients;
}
