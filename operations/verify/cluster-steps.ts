/** The steps that test the management cluster's own controllers. Each returns what it saw, or throws `StepFailed`. */
import { kinds } from "../../components/base/kubernetes/kinds";
import { keys, tenantId } from "../../components/base/kubernetes/names";
import { conditionOf } from "../../components/live/objects";
import type { LiveMachine, LivePool } from "../../components/live/tenant";
import { LiveView } from "../../components/live/view";
import { CannotRun } from "../common/outcome";
import { type Obstacle, StepFailed, type VerifyLink } from "./model";
import type { Update } from "./stack";
import { reachTenant } from "../kubeconfig/reach";
import type { PoolName } from "./throwaway";
import type { Look, Trial } from "./trial";
import { hindrance, pod, remove, start } from "./workloads";

export function requireSuccess({ errors }: Update, link: VerifyLink): void {
  if (errors.length === 0) return;
  const remedy = "Mend what Pulumi names. `talos-fleet doctor` lists what the cluster lacks.";
  throw new StepFailed({ link, message: `Pulumi did not finish. ${errors[0]}`, remedy });
}

export async function controlPlane(trial: Trial): Promise<string> {
  const { stack, throwaway, cluster, target } = trial;
  await stack.create();
  trial.signal?.throwIfAborted();
  const ended = await new Promise<Update | undefined>((resolve, reject) => {
    const onDone = ({ type }: { type: string }) => type.endsWith(":KamajiControlPlane") && resolve(undefined);
    (trial.deployment = stack.update(throwaway, throwaway.files.first, onDone)).then(resolve, reject);
  });
  if (ended) {
    requireSuccess(ended, "control-plane");
    throw new CannotRun(
      "The project's program did not deploy the throwaway tenant. verify needs a project that runs " +
        "pulumi-talos-fleet/program, such as one from `talos-fleet init`.",
    );
  }
  const api = (trial.api = await trial.until(async () => ({ found: await reachTenant(target, cluster) })));
  const detour = ` This machine got no answer at ${api.silentAddress}, and used a port-forward instead.`;
  return `The API server answers, as ${api.version}.${api.silentAddress ? detour : ""}`;
}

async function readPool({ cluster, target }: Trial, name: PoolName): Promise<LivePool | undefined> {
  const options = { kinds: Object.values(cluster.platform.clusterApi.kinds), namespace: cluster.namespace };
  const view = await new LiveView(target.live, options).load({
    MachineDeployment: { labelSelector: `${keys.tenant}=${cluster.name}` },
    Machine: { labelSelector: `${keys.clusterName}=${cluster.name}` },
  });
  return view.tenant(cluster).pools.find((pool) => pool.name === name);
}

/** The pool's one Machine, once its Node is Ready in the tenant and no other Machine is left. */
async function soleWorker(trial: Trial, pool: PoolName, other?: LiveMachine): Promise<Look<LiveMachine>> {
  const { cluster } = trial;
  const machines = (await readPool(trial, pool))?.machines ?? [];
  const machine = machines.find(({ name, leaving }) => name !== other?.name && !leaving);
  const lacks = (link: VerifyLink, what: string): Obstacle => ({
    link,
    message: `Pool ${pool} ${what}.`,
    remedy: `Run again with --keep, and see: talos-fleet status ${tenantId(cluster)}`,
  });
  if (!machine) return lacks("machine", `has no ${other ? "new " : ""}Machine`);
  const name = machine.node?.name;
  const node = name && (await trial.inside.get(kinds.Node, { name }));
  if (!node) return lacks("node", `has no ${other ? "new " : ""}Node`);
  if (conditionOf(node, "Ready")?.status !== "True") return lacks("node", "has a Node that is not Ready");
  return machines.length > 1 ? lacks("drain", "still has its old worker") : { found: machine };
}

/** A step that needs a worker waits for it by itself, in case `join` was skipped. */
export async function firstWorker(trial: Trial): Promise<LiveMachine> {
  requireSuccess(await trial.deployment!, "machine");
  return trial.until(() => soleWorker(trial, "main"));
}

export async function join(trial: Trial): Promise<string> {
  return `A VM booted, and Node ${(await firstWorker(trial)).node?.name} is Ready.`;
}

export async function scale(trial: Trial): Promise<string> {
  const { cluster, throwaway } = trial;
  requireSuccess(await trial.deployment!, "machine");
  const pending = pod(throwaway.tenant, { name: "scale", pool: "spare", script: "sleep 86400" });
  await start(trial, pending);
  // No stack sets replicas, so only the autoscaler can have raised them from the pool's minimum.
  await trial.until(async () => {
    if ((await readPool(trial, "spare"))?.workers.desired) return { found: true };
    const why = hindrance(await trial.inside.get(kinds.Pod, pending.metadata));
    return {
      link: "autoscaler",
      message: `The autoscaler did not grow pool spare from zero for a pending pod${why}`,
      remedy: `Run again with --keep, and see: kubectl -n ${cluster.namespace} logs deployment/${cluster.name}-cluster-autoscaler`,
    };
  });
  const machine = await trial.until(() => soleWorker(trial, "spare"));
  await remove(trial, pending);
  return `A pending pod grew pool spare from zero, and Node ${machine.node?.name} is Ready.`;
}

export async function roll(trial: Trial): Promise<string> {
  const old = await firstWorker(trial);
  requireSuccess(await trial.stack.update(trial.throwaway, trial.throwaway.files.rolled), "machine");
  const next = await trial.until(() => soleWorker(trial, "main", old));
  return `A new machine config replaced Node ${old.node?.name} with ${next.node?.name}.`;
}
