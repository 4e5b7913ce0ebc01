/** Runs the steps in order, and names the broken link of one that fails. */
import { tenantId } from "../../components/base/kubernetes/names";
import { ClusterError, ifReadable, unreadable } from "../../components/live/errors";
import { LiveView } from "../../components/live/view";
import { Interrupted } from "../pulumi/engine";
import { Clock, first, type Link } from "../status/diagnosis";
import { describeFleet } from "../status/report";
import { controlPlane, join, roll, scale } from "./cluster-steps";
import { deleteTenant } from "./deletion";
import { type Obstacle, StepFailed, type StepName, type StepReport } from "./model";
import type { PoolName } from "./throwaway";
import { type Trial, unanswered } from "./trial";
import { balancedService, resolvingPod, volume, withoutLoadBalancers, withoutVolumes } from "./workload-steps";

interface Step {
  run(trial: Trial): Promise<string>;
  /** Why it cannot be tried on this tenant. */
  unfit?(trial: Trial): string | undefined;
  /** The links of `status` that can explain its failure, in the tenant itself or in `pool`. */
  readonly causes: readonly Link[];
  readonly pool?: PoolName;
}

const ofControlPlane: Link[] = ["certificate", "control-plane"];
const ofWorker: Link[] = ["golden", "clone", "import", ...ofControlPlane, "token", "machine", "node", "drain"];
const ofWorkload: Link[] = ["control-plane", "node", "addon"];

const steps: Record<StepName, Step> = {
  "control-plane": { run: controlPlane, causes: ofControlPlane },
  join: { run: join, causes: ofWorker, pool: "main" },
  scale: { run: scale, causes: [...ofWorker, "addon"], pool: "spare" },
  roll: { run: roll, causes: ofWorker, pool: "main" },
  pod: { run: resolvingPod, causes: ofWorkload, pool: "main" },
  volume: { run: volume, unfit: withoutVolumes, causes: ofWorkload, pool: "main" },
  "load-balancer": { run: balancedService, unfit: withoutLoadBalancers, causes: ofWorkload, pool: "main" },
  delete: { run: deleteTenant, causes: ["control-plane", "machine", "drain", "addon", "teardown"], pool: "main" },
};

/** Adds what `status` would say of the tenant now, with no patience left. */
async function explained({ target, cluster, throwaway }: Trial, { causes, pool }: Step, seen: Obstacle) {
  const ask = async () => {
    const view = new LiveView(target.live).in(cluster.namespace);
    return describeFleet(view, new Clock(Date.now(), 0), { only: [tenantId(cluster)], declared: [throwaway.tenant] });
  };
  const status = await ifReadable(ask());
  const cause = first(
    (status === unreadable ? [] : status.problems).filter(
      (problem) => problem.severity === "error" && causes.includes(problem.link) && (problem.pool ?? pool) === pool,
    ),
  );
  return cause ? { link: cause.link, message: `${cause.message} ${seen.message}`, remedy: cause.remedy } : seen;
}

/** Why a step is not tried, given how the earlier ones ended. */
function reasonToSkip(name: StepName, trial: Trial, earlier: readonly StepReport[]): string | undefined {
  const resultOf = (step: StepName) => earlier.find((report) => report.step === step)?.result;
  if (trial.signal?.aborted) return "The run was interrupted.";
  if (name === "control-plane") return undefined;
  if (resultOf("control-plane") !== "passed") return "It needs a control plane.";
  if (name !== "delete" && resultOf("join") === "failed") return "It needs a worker.";
  return steps[name].unfit?.(trial);
}

export async function runStep(name: StepName, trial: Trial, earlier: readonly StepReport[]): Promise<StepReport> {
  const reason = reasonToSkip(name, trial, earlier);
  if (reason) return { step: name, result: "skipped", seconds: 0, message: reason };
  const started = performance.now();
  const timed = () => Math.round((performance.now() - started) / 100) / 10;
  try {
    const message = await steps[name].run(trial);
    return { step: name, result: "passed", seconds: timed(), message };
  } catch (error) {
    const seconds = timed();
    if (trial.signal?.aborted || error instanceof Interrupted)
      return { step: name, result: "skipped", seconds, message: "It was interrupted." };
    if (!(error instanceof StepFailed || error instanceof ClusterError)) throw error;
    const seen = error instanceof StepFailed ? error.obstacle : unanswered(error);
    return { step: name, result: "failed", seconds, ...(await explained(trial, steps[name], seen)) };
  }
}
