import { isDeepStrictEqual } from "node:util";
import { seconds } from "../../components/base/values/duration";
import { atLeast, checkOptions, someOf } from "../common/options";
import { checkSelector } from "../common/selector";
import { readApproval } from "../plan/approval";
import { isRefused } from "../plan/limits";
import type { PlanSettings } from "../plan/planner";
import { withEnvironmentLock } from "../pulumi/environment-lock";
import { openStack, type StackOptions, type StackTarget } from "../pulumi/target";
import { rolloutDefaults } from "./rings";
import { planned, type Rollout, rollOut, schedule, type Surroundings } from "./run";
import type { Leftovers, RolloutSettings, Schedule } from "./schedule";
import { type Listeners, pause, surroundingsOf } from "./surroundings";

export const haltActions = ["stop", "revert"];

export interface RolloutOptions
  extends
    StackOptions,
    Omit<PlanSettings, "selection" | "targets" | "only" | "all">,
    Omit<RolloutSettings, "approval">,
    Listeners {
  /** How many seconds one worker may take to start, join or drain, and an addon to become ready. @default 1200 */
  readonly patience?: number;
  /** The ID or the file of an approved plan. Any other plan is refused. */
  readonly plan?: string;
  /** Starts no wave unless the files are those that `up` last accepted with `defer`. */
  readonly deferred?: boolean;
}

export interface PreparedRollout {
  /** The plan and its waves. The outcome is `planned` or `refused`. */
  readonly report: Rollout;
  /** Applies the waves in turn, and halts at one that is unhealthy. It applies nothing of a plan that was refused. */
  apply(): Promise<Rollout>;
}

/** A timer does not count while the machine sleeps, so a long wait looks at the clock now and then. */
async function waitUntil(target: StackTarget, time: number): Promise<void> {
  while (Date.now() < time) await pause(target, Math.min(60, (time - Date.now()) / 1000));
}

/** It holds the lock while it works, and not while it waits for a window, which can take days. */
async function carryOut(target: StackTarget, around: Surroundings, first: Schedule, { onProgress }: Listeners) {
  const { settings } = first;
  const written = ({ marks, waves }: Leftovers) => [[...marks].filter(([, mark]) => mark !== "rolling").sort(), waves];
  const locked = (work: () => Promise<Rollout>) =>
    withEnvironmentLock(target, { command: "rollout", onProgress }, work);
  let report = await locked(async () => {
    // Another run may have started or ended a wave since this one was planned.
    const isCurrent =
      isRefused(first.plan) || isDeepStrictEqual(written(await around.leftovers()), written(first.leftovers));
    return rollOut(around, isCurrent ? first : await schedule(around, settings));
  });
  while (report.waiting && !settings.once) {
    onProgress?.(report.waiting.message);
    await waitUntil(target, Date.parse(report.waiting.until!));
    const done = report.waves.filter(({ state }) => state === "done");
    // The plan's ID has changed with each wave. That the files have not is checked before the next.
    const again = { ...settings, approval: undefined };
    report = await locked(async () => rollOut(around, await schedule(around, again), done));
    if (report.outcome !== "refused") report = { ...report, plan: first.plan };
  }
  return report;
}

/** Plans a fleet and divides the tenants that change into waves, ring by ring. It changes nothing. */
export async function prepareRollout(options: RolloutOptions): Promise<PreparedRollout> {
  const notNegative = (value: number) => (value >= 0 ? undefined : `${value} is not a number of seconds.`);
  checkOptions(options, {
    maxTenants: atLeast(1),
    maxInFlight: atLeast(1),
    soak: notNegative,
    patience: notNegative,
    onHalt: (action) => someOf(haltActions)([action]),
  });
  checkSelector(options);
  const { patience = seconds(rolloutDefaults.patience) } = options;
  const approval = options.plan === undefined ? undefined : readApproval(options.plan);
  const target = openStack(options);
  const around = surroundingsOf(target, { ...options, patience });
  const left = await schedule(around, { ...options, approval });
  return { report: planned(left, around.now()), apply: () => carryOut(target, around, left, options) };
}
