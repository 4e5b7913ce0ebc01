/** Makes a plan of one stack, and applies it. */
import { existsSync } from "node:fs";
import { isError } from "../../components/checks/problems";
import { type Fleet, type LoadedFleet, loadFleet } from "../../components/fleet/load";
import { renderFleet } from "../../components/fleet/render";
import type { PackName } from "../../policy/config";
import { checksForChange } from "../doctor/for-plan";
import { counted } from "../outcome";
import type { StackTarget } from "../target";
import { digestSteps, planId } from "./approval";
import { changesOf } from "./changes";
import { type EngineRequest, previewStack, updateStack } from "./engine";
import { type LiveView, readLive } from "./live";
import { type Applied, type Changes, type Plan, type PlanProblem, poolsOf, totalsOf } from "./model";
import { packNames, policyPacks, readPolicySettings } from "./policies";
import { fleetProblem, runProblems } from "./problems";
import { Progress } from "./progress";

export interface PlanSettings {
  /** @default both */
  readonly packs?: readonly PackName[];
  /** A file with the packs' config. @default the one beside the fleet, if it exists */
  readonly policyConfig?: string;
  /** Whether to run those of doctor's checks that bear on the change. @default true */
  readonly doctor?: boolean;
  readonly targets?: EngineRequest["targets"];
}

export interface Planned {
  readonly plan: Plan;
  /** How the preview was run, which is how its update must be. */
  readonly request: EngineRequest;
}

async function doctorProblems({ live }: StackTarget, fleet: Fleet, changes: Changes): Promise<PlanProblem[]> {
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

export async function planStack(target: StackTarget, settings: PlanSettings = {}): Promise<Planned> {
  const { projectDir, stack, fleetPath } = target;
  const policySettings = readPolicySettings(settings.policyConfig, fleetPath);
  // A program that uses the components directly has no fleet files.
  const { fleet, problems }: LoadedFleet = existsSync(fleetPath) ? loadFleet(fleetPath) : { problems: [] };
  const packs = policyPacks(settings.packs ?? packNames, policySettings, fleet);
  const request = { projectDir, stack, packs, targets: settings.targets };
  if (problems.some(isError)) {
    const none = { tenants: [], goldens: [], objects: [] };
    return {
      request,
      plan: { stack, totals: totalsOf(none), problems: problems.map(fleetProblem), ...none, steps: [] },
    };
  }

  const run = await previewStack(request);
  const live = await readLive(target.live, run.steps);
  const changes = changesOf(run.steps, live);
  const steps = digestSteps(run.steps, fleet ? renderFleet(fleet) : []);
  const plan = {
    stack,
    id: run.succeeded ? planId(stack, steps, changes) : undefined,
    totals: totalsOf(changes),
    problems: [
      ...unreadProblems(live),
      ...runProblems(run.messages, "preview"),
      ...(fleet && settings.doctor !== false ? await doctorProblems(target, fleet, changes) : []),
    ],
    ...changes,
    steps,
  };
  return { plan, request };
}

export async function applyPlan({ plan, request }: Planned): Promise<Applied> {
  const progress = new Progress(new Set(plan.steps.map(({ urn }) => urn)));
  const { onStep, onMessage } = progress;
  // Each pool may wait for its golden, and each tenant for its control plane or a certificate.
  const waiting = poolsOf(plan).length + plan.tenants.length;
  try {
    const { succeeded, messages } = await updateStack({ ...request, waiting, onStep, onMessage });
    return { succeeded, problems: runProblems(messages, "update") };
  } finally {
    progress.stop();
  }
}
