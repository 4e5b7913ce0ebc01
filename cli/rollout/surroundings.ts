/** Joins a rollout to the real files, stacks and cluster. */
import { setTimeout as sleep } from "node:timers/promises";
import { say } from "../change/command";
import { CannotRun } from "../outcome";
import { applyPlan, planFleet, type PlanSettings } from "../../operations/plan/planner";
import type { StackTarget } from "../../operations/pulumi/target";
import { lookAtWave } from "../../operations/rollout/health";
import { readUnfinished, refOf, writeMarks } from "../../operations/rollout/marks";
import { readMembers } from "./members";
import type { Surroundings } from "./run";
import { waveText } from "./text";
import { type Timing, watchWave } from "./watch";

export function surroundingsOf(target: StackTarget, settings: PlanSettings, timing: Timing): Surroundings {
  const { fleetPath, live } = target;
  const fleet = readMembers(fleetPath);
  if (!fleet) throw new CannotRun(`A rollout needs fleet files that load. Run: talos-fleet validate ${fleetPath}`);
  const digest = fleet.digest();
  return {
    members: fleet.members,
    filesChanged: () => readMembers(fleetPath)?.digest() !== digest,
    async plan(chosen) {
      const selection = chosen && { tenants: chosen.tenants.map(refOf), urns: chosen.urns };
      const made = await planFleet(target, { ...settings, selection });
      return { plan: made.plan, apply: () => applyPlan(made) };
    },
    unfinished: () => readUnfinished(live),
    mark: (tenants, mark) => writeMarks(live, tenants, mark),
    watch(tenants) {
      const look = (proven: ReadonlySet<string>) => lookAtWave(live, tenants, timing.patience, proven);
      return watchWave({ look, say, now: () => Date.now() / 1000, sleep: (seconds) => sleep(seconds * 1000) }, timing);
    },
    announce: (wave, number) => say(waveText(wave, number)),
  };
}
