import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { issue } from "../certificates";
import { kubeconfigText } from "../kube/kubeconfig";
import { layout } from "../paths";
import { CONTEXT, type Settings } from "../settings";
import { programPath } from "../tools";
import { admissionPolicies } from "./admission";
import { startApiServer, type ApiServer } from "./api-server";
import { startClusterApi } from "./cluster-api";
import { Daemon } from "./daemon";
import { DataStores } from "./data-stores";
import { installDefinitions, providerDefinitions, storedVersions } from "./definitions";
import { startEtcd } from "./etcd";
import { installFixtures } from "./fixtures";
import { freePort } from "./ports";

export interface ManagementCluster {
  readonly apiServer: ApiServer;
  readonly dataStores: DataStores;
  /** The stored API version of each custom kind. */
  readonly versions: ReadonlyMap<string, string>;
}

export async function startManagementCluster(settings: Settings): Promise<ManagementCluster> {
  const files = layout(settings.dir);
  const dataStores = new DataStores(settings);
  const [etcd, declareDataStore] = await Promise.all([
    startOwnEtcd(settings),
    dataStores.start(settings.profile === "cozystack" ? "tenant-root" : "default"),
  ]);
  const ca = await issue({ commonName: "talos-fleet sandbox", isCA: true });
  const apiServer = await startApiServer(settings, {
    name: "management",
    ca,
    serviceRange: "10.96.0.0/16",
    flags: { "etcd-servers": etcd },
  });
  const { admin } = apiServer;
  writeFileSync(files.kubeconfig, kubeconfigText(CONTEXT, admin.connection), { mode: 0o600 });

  for (const policy of admissionPolicies(settings.profile)) await admin.create(policy);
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
  await Promise.all([installFixtures(admin, settings.profile), declareDataStore(admin)]);
  return { apiServer, dataStores, versions };
}

async function startOwnEtcd(settings: Settings): Promise<string> {
  const url = `http://127.0.0.1:${await freePort()}`;
  const ready = () =>
    fetch(`${url}/health`).then(
      (response) => response.ok,
      () => false,
    );
  await startEtcd(settings, { name: "etcd", url, ready });
  return url;
}
