/** Makes a plan of one stack, and applies it. */
import type { Fleet } from "../../components/model/fleet/load";
import { renderFleet } from "../../components/model/fleet/render";
import type { LiveCluster } from "../../components/live/cluster";
import { checksForChange } from "../doctor/for-plan";
import { counted } from "../../cli/outcome";
import { despiteStaleLocks } from "../pulumi/locks";
import { digestSteps, planId } from "./approval";
import { changesOf } from "./changes";
import { type EngineRequest, previewStack, updateStack } from "../pulumi/engine";
import { type LiveView, readLive } from "./live";
import { type Applied, type Changes, type Plan, type PlanProblem, poolsOf, totalsOf } from "./model";
import { runProblems } from "./problems";
import type { Progress } from "./progress";

async function doctorProblems(live: LiveCluster, fleet: Fleet, changes: Changes): Promise<PlanProblem[]> {
  const changed = changes.tenants
    .filter(({ action }) => action !== "deleted")
    .map(({ tenant, pools }) => ({ tenant, pools: pools.map(({ pool }) => pool) }));
  if (changed.length + changes.goldens.length === 0) return [];
  const findings = await checksForChange(live, fleet, changed);
  return findings.map(({ severity, check, subject, message }) => ({
    severity,
    source: "doctor",
    rule: check,
    subject,
    message,
  }));
}

function unreadProblems({ unread }: LiveView): PlanProblem[] {
  const [reason] = unread.values();
  if (!reason) return [];
  const message =
    `The live workers of ${counted(unread.size, "namespace")} could not be read, so each of their pools is counted at ` +
    `its maxReplicas. ${reason}`;
  return [{ severity: "warning", source: "cluster", message }];
}

/** For a stack that could not be previewed. */
export function noPlan(stack: string, problems: readonly PlanProblem[]): Plan {
  const none = { tenants: [], goldens: [], objects: [] };
  return { stack, totals: totalsOf(none), problems, ...none, steps: [] };
}

/** @param fleet What the stack deploys. A program that uses the components directly has none. */
export async function planStack(
  request: EngineRequest,
  cluster: LiveCluster,
  fleet: Fleet | undefined,
  { doctor = true },
): Promise<Plan> {
  const { stack } = request;
  const run = await previewStack(request);
  const live = await readLive(cluster, run.steps);
  const changes = changesOf(run.steps, live);
  const steps = digestSteps(run.steps, fleet ? renderFleet(fleet) : []);
  return {
    stack,
    id: run.succeeded ? planId(stack, steps, changes) : undefined,
    totals: totalsOf(changes),
    problems: [
      ...unreadProblems(live),
      ...runProblems(run.messages, "preview"),
      ...(fleet && doctor ? await doctorProblems(cluster, fleet, changes) : []),
    ],
    ...changes,
    steps,
  };
}

/**
 * @param request As the preview was run.
 * @param progress Shared by the stacks of one plan.
 */
export async function applyStack(
  plan: Plan,
  request: EngineRequest,
  { onStep, onMessage }: Progress,
): Promise<Applied> {
  // Each pool may wait for its golden, and each tenant for its control plane or a certificate.
  const waiting = poolsOf(plan).length + plan.tenants.length;
  const update = () => updateStack({ ...request, waiting, onStep, onMessage });
  const { succeeded, messages } = await despiteStaleLocks(request.projectDir, [request.stack], update);
  return { succeeded, problems: runProblems(messages, "update") };
}
