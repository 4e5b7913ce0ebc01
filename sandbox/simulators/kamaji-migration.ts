// Kamaji moves a tenant to another DataStore with a Job that copies its keys.
import { isDeepStrictEqual } from "node:util";
import { KAMAJI_NAMESPACE } from "../cluster/data-stores";
import { condition, type KubeObject } from "../kube/objects";
import type { Store } from "../kube/store";
import type { TenantControlPlane } from "./kamaji";
import { connected, type DataStore, prefixOf } from "./kamaji-datastore";
import type { Simulator, World } from "./loop";

interface Job extends KubeObject {
  spec: {
    template: { spec: { restartPolicy: string; containers: { name: string; image: string; args: string[] }[] } };
  };
  status?: KubeObject["status"] & { startTime?: string };
}

const COMPONENT = "kamaji.clastix.io/component";
const UNIT_MILLISECONDS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
/** A Job's default `backoffLimit`. */
const RESTARTS = 6;
/** A real container waits from 10 s to 5 minutes before it is started again. */
const RESTART_MILLISECONDS = 100;

function milliseconds(duration = ""): number | undefined {
  const parts = [...duration.matchAll(/([\d.]+)(ms|s|m|h)/g)];
  if (!duration || parts.map(([text]) => text).join("") !== duration) return undefined;
  return parts.reduce((sum, [, amount, unit = ""]) => sum + Number(amount) * (UNIT_MILLISECONDS[unit] ?? 0), 0);
}

const argumentsOf = (job: Job) => job.spec.template.spec.containers[0]?.args ?? [];
const has = (job: Job, type: string) => job.status?.conditions?.some((it) => it.type === type && it.status === "True");

function jobOf({ metadata, spec }: TenantControlPlane): Job {
  const { namespace = "", name, uid, annotations } = metadata;
  const cleanUp = /^(1|t|T|true|True|TRUE)$/.test(annotations?.["kamaji.clastix.io/cleanup-prior-migration"] ?? "");
  const timeout = annotations?.["kamaji.clastix.io/migration-timeout"];
  const args = [
    "migrate",
    `--tenant-control-plane=${namespace}/${name}`,
    `--target-datastore=${spec.dataStore}`,
    ...(annotations ? [`--cleanup-prior-migration=${cleanUp}`] : []),
    ...(milliseconds(timeout) === undefined ? [] : [`--timeout=${timeout}`]),
  ];
  const labels = {
    "tcp.kamaji.clastix.io/name": name,
    "tcp.kamaji.clastix.io/namespace": namespace,
    [COMPONENT]: "migrate",
  };
  const containers = [{ name: "migrate", image: "kamaji", args }];
  return {
    apiVersion: "batch/v1",
    kind: "Job",
    metadata: { namespace: KAMAJI_NAMESPACE, name: `migrate-${uid}`, labels },
    spec: { template: { spec: { restartPolicy: "OnFailure", containers } } },
  };
}

/**
 * Whether the tenant still waits for its data to reach the DataStore that its spec names. A Job is replaced only when
 * its arguments differ. So one that failed holds the tenant for ever, and one left from earlier passes for the copy.
 */
export async function awaitsMigration(plane: TenantControlPlane, store: Store): Promise<boolean> {
  const source = plane.status?.storage?.dataStoreName;
  if (!source || source === plane.spec.dataStore) return false;
  if (!store.get("DataStore", undefined, source)) throw new Error(`There is no DataStore ${source}.`);
  const wanted = jobOf(plane);
  const job = store.get<Job>("Job", KAMAJI_NAMESPACE, wanted.metadata.name);
  if (!job) await store.create(wanted);
  else if (!isDeepStrictEqual(argumentsOf(job), argumentsOf(wanted))) await store.client.remove(job);
  else return !has(job, "Complete");
  return true;
}

/** One start of the Job's container. It gives "running" while a fault holds it, and throws if it fails. */
async function attempt(job: Job, began: number, { store, faults, lookAgain }: World): Promise<"running" | "done"> {
  const flag = (name: string) =>
    argumentsOf(job)
      .find((it) => it.startsWith(`--${name}=`))
      ?.split("=")[1];
  const [namespace, name = ""] = flag("tenant-control-plane")?.split("/") ?? [];
  const plane = store.get<TenantControlPlane>("TenantControlPlane", namespace, name);
  const storage = plane?.status?.storage;
  const source = store.get<DataStore>("DataStore", undefined, storage?.dataStoreName ?? "");
  const target = store.get<DataStore>("DataStore", undefined, flag("target-datastore") ?? "");
  if (!plane || !storage || !source || !target) throw new Error("The tenant or one of its DataStores is gone.");
  if (storage.driver !== target.spec.driver) throw new Error("The two DataStores have different drivers.");
  if (source === target) throw new Error("The tenant is already in that DataStore.");
  if (faults.hit("migration-fails", plane)) throw new Error("The fault migration-fails is set.");
  if (faults.hit("migration-stalls", plane)) {
    const left = began + (milliseconds(flag("timeout") ?? "5m") ?? 0) - Date.now();
    if (left <= 0) throw new Error("The copy timed out.");
    lookAgain(left);
    return "running";
  }
  const prefix = prefixOf(storage.setup.schema);
  await connected(target, store, async (to) => {
    if (flag("cleanup-prior-migration") === "true") await to.erase(prefix);
    await connected(source, store, (from) => from.copy(prefix, to));
  });
  return "done";
}

/** The Job controller and the kubelet, for Kamaji's Jobs. */
export function migrationJobs(): Simulator<Job> {
  const runs = new Map<string | undefined, { failures: number; began: number }>();
  return {
    kind: "Job",
    async reconcile(observed, world) {
      const { labels, uid, name } = observed.metadata;
      if (labels?.[COMPONENT] !== "migrate" || has(observed, "Complete") || has(observed, "Failed")) return;
      const { store, lookAgain } = world;
      const now = () => new Date().toISOString().replace(/\.\d+/, "");
      const job = await store.setStatus(observed, { startTime: observed.status?.startTime ?? now(), active: 1 });
      // Only the time that a pod takes to start lets the freeze come before the copy.
      const run = runs.get(uid) ?? { failures: 0, began: Date.now() + 1000 };
      runs.set(uid, run);
      if (Date.now() < run.began) return lookAgain(run.began - Date.now());

      const end = (types: string[], reason: string, counts: object) => {
        const conditions = types.map((type) => condition(job, type, true, reason));
        return store.setStatus(job, { active: null, conditions, ...counts });
      };
      const outcome = await attempt(job, run.began, world).catch((error: Error) => {
        console.log(new Date(), `Job ${name}: ${error.message}`);
        runs.set(uid, { failures: run.failures + 1, began: Date.now() + RESTART_MILLISECONDS });
        lookAgain(RESTART_MILLISECONDS);
        return run.failures < RESTARTS ? "running" : "failed";
      });
      if (outcome === "failed") await end(["FailureTarget", "Failed"], "BackoffLimitExceeded", { failed: 1 });
      if (outcome === "done") {
        await end(["SuccessCriteriaMet", "Complete"], "CompletionsReached", { succeeded: 1, completionTime: now() });
      }
    },
  };
}
