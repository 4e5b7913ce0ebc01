/** Makes a plan of one stack, and applies it. */
import type { LiveCluster } from "../../components/live/cluster";
import type { Fleet } from "../../components/model/fleet/load";
import { renderFleet } from "../../components/model/fleet/render";
import { counted } from "../common/outcome";
import { type Intent, intentOf } from "../create/intent";
import { createQuickly, type Shortcut, withDeployedSlice } from "../create/update";
import { checksForChange } from "../doctor/for-plan";
import type { Reads } from "../impact/reads";
import type { Subject } from "../impact/subject";
import { type EngineRequest, updateStack } from "../pulumi/engine";
import { despiteStaleLocks } from "../pulumi/locks";
import { digestSteps, planId } from "./approval";
import { availabilityProblems } from "./availability";
import { changesOf } from "./changes";
import { withClasses } from "./classes";
import { strandedAddonProblems } from "./hibernation";
import { type Running, readLive } from "./live";
import { type Declared, previewDeclaring } from "./members";
import { type Applied, type Changes, type Plan, type PlanFinding, poolsOf, totalsOf } from "./model";
import { runProblems } from "./problems";
import type { Progress } from "./progress";
import { expectedTenant, subjectsOf } from "./subjects";

async function doctorProblems(live: LiveCluster, fleet: Fleet, changes: Changes): Promise<PlanFinding[]> {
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

function unreadProblems({ unread }: Running): PlanFinding[] {
  const [reason] = unread.values();
  if (!reason) return [];
  const message =
    `The live workers of ${counted(unread.size, "namespace")} could not be read, so each of their pools is counted at ` +
    `its maxReplicas. ${reason}`;
  return [{ severity: "warning", source: "cluster", message }];
}

/** For a stack that could not be previewed. */
export function noPlan(stack: string, problems: readonly PlanFinding[]): Plan {
  const none = { tenants: [], goldens: [], objects: [] };
  return { stack, totals: totalsOf(none), problems, ...none, steps: [] };
}

/** A stack's plan, with what its update needs. */
export interface StackRun {
  readonly plan: Plan;
  /** How the preview was run, which is how its update must be. Absent if it could not be. */
  readonly request?: EngineRequest;
  /** The tenants that its program declared, whether in files or in code. Absent if it was not previewed. */
  readonly declared?: Declared;
  /** Its tenants, for the impact statement. */
  readonly subjects?: readonly Subject[];
  /** Present if the plan may be applied without checkpoints. */
  readonly intent?: Intent;
}

/** Whether nothing that the plan creates is known, or feared, to run already. */
const takesNothingOver = (changes: Changes, { unread }: Running) =>
  unread.size === 0 &&
  changes.tenants.every(({ action }) => action !== "adopted") &&
  poolsOf(changes).every(({ action }) => action === "created" || action === "changed");

/** @param fleet What the stack deploys. A program that uses the components directly has none. */
export async function planStack(
  request: EngineRequest,
  cluster: LiveCluster,
  fleet: Fleet | undefined,
  { doctor = true },
  reads?: Reads,
): Promise<StackRun> {
  const { stack } = request;
  const onStep: EngineRequest["onStep"] = (step, stage) => {
    const tenant = stage === "started" && expectedTenant(step);
    if (tenant) reads?.expect(tenant);
  };
  const { run, slice } = await withDeployedSlice({ ...request, onStep }, previewDeclaring);
  const live = await readLive(cluster, run.steps);
  const changes = withClasses(changesOf(run.steps, live), fleet);
  const steps = digestSteps(run.steps, fleet ? renderFleet(fleet) : []);
  const plan = {
    stack,
    id: run.succeeded ? planId(stack, steps, changes) : undefined,
    totals: totalsOf(changes),
    problems: [
      ...unreadProblems(live),
      ...availabilityProblems(changes),
      ...strandedAddonProblems(run.steps, changes),
      ...runProblems(run.findings, "preview"),
      ...(fleet && doctor ? await doctorProblems(cluster, fleet, changes) : []),
    ],
    ...changes,
    steps,
  };
  const isWhole = run.succeeded && !request.targets && takesNothingOver(changes, live);
  return {
    plan,
    request,
    declared: run.declared,
    subjects: reads && subjectsOf(run.steps, changes, { members: run.declared.members, fleet }),
    intent: isWhole && fleet && slice ? intentOf(run.steps, fleet, slice) : undefined,
  };
}

/**
 * @param progress Shared by the stacks of one plan.
 * @param shortcut Lets a plan that only creates go without checkpoints.
 */
export async function applyStack(
  { plan, request, intent }: StackRun,
  { onStep, onFinding, onNote }: Progress,
  shortcut?: Shortcut,
): Promise<Applied> {
  // Each pool may wait for its golden, and each tenant for its control plane or a certificate.
  const waiting = poolsOf(plan).length + plan.tenants.length;
  const full = { ...request!, waiting, onStep, onFinding, onNote };
  const update = (given: EngineRequest) => despiteStaleLocks(given.projectDir, [given.stack], () => updateStack(given));
  const { succeeded, findings } = await (intent && shortcut
    ? createQuickly(shortcut, intent, full, update)
    : update(full));
  return { succeeded, problems: runProblems(findings, "update") };
}
