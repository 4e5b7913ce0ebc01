// The one long-lived process of a sandbox. It leads a process group that holds every program, and runs the simulators.
import { spawn } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { startManagementCluster } from "./cluster/management";
import { TenantApis } from "./cluster/tenant-apis";
import { serveCommands } from "./control";
import { Faults } from "./faults";
import { layout } from "./paths";
import type { Settings } from "./settings";
import { waitFor } from "./wait";

const settings = JSON.parse(readFileSync(process.argv[2] ?? "", "utf8")) as Settings;

/** Nothing in a sandbox outlives it, so there is nothing to shut down gracefully. */
function endGroup(): void {
  process.kill(-process.pid, "SIGKILL");
}

function fail(error: unknown): void {
  try {
    console.error(error);
    writeFileSync(layout(settings.dir).failure, error instanceof Error ? error.message : String(error));
  } finally {
    endGroup();
  }
}

/** The watchdog's input closes when this process ends, even by SIGKILL, and it then ends the group. */
function startWatchdog(): void {
  spawn("/bin/sh", ["-c", "read _; kill -s KILL 0"], { stdio: ["pipe", "ignore", "ignore"] }).once(
    "exit",
    startWatchdog,
  );
}

async function start(faults: Faults, changes: EventTarget) {
  // The Kubernetes client library takes a second to load, which can pass while the programs start.
  const [cluster, { startSimulators }] = await Promise.all([
    startManagementCluster(settings),
    import("./simulators/index.js"),
  ]);
  const tenants = new TenantApis(settings);
  const wake = await startSimulators(cluster, { settings, faults, tenants });
  changes.addEventListener("change", wake);
  return { cluster, tenants };
}

process.on("uncaughtException", fail);
startWatchdog();
if (settings.tethered) process.stdin.on("close", endGroup).resume();

const changes = new EventTarget();
const faults = new Faults(() => changes.dispatchEvent(new Event("change")));
const started = start(faults, changes);
started.catch(fail);

void serveCommands(settings.dir, {
  ping: () => undefined,
  ready: async () => void (await started),
  faults: () => faults.list(),
  setFault: (fault) => faults.set(fault),
  clearFaults: (kind) => faults.clear(kind),
  async tenantKubeconfig(namespace, name) {
    const { tenants } = await started;
    const what = `an API server for ${namespace}/${name} (this sandbox runs at most ${settings.tenantApis})`;
    return waitFor(what, () => tenants.find(namespace, name)?.server?.kubeconfig, settings.tenantApis > 0 ? 180 : 0);
  },
  async addDataStore(name) {
    const { dataStores, apiServer } = (await started).cluster;
    const declare = await dataStores.start(name);
    await declare(apiServer.admin);
  },
  dataStoreKeys: async (name, prefix) => (await started).cluster.dataStores.keys(name, prefix),
  async restartApiServer(downSeconds) {
    const { daemon } = (await started).cluster.apiServer;
    await daemon.stop();
    await sleep(downSeconds * 1000);
    await daemon.start();
  },
  stop: () => void setTimeout(endGroup, 50),
});
