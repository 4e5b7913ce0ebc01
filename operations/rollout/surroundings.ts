/** Joins a rollout to the real files, stacks and cluster. */
import { setTimeout as sleep } from "node:timers/promises";
import { CannotRun } from "../common/outcome";
import type { OnProgress } from "../common/progress";
import { defaultImpactSeconds } from "../impact/reads";
import { refusal } from "../plan/limits";
import { urnPattern } from "../plan/members";
import { applyPlan, type Planned, planFleet, type PlanSettings } from "../plan/planner";
import { Interrupted } from "../pulumi/engine";
import { shortName, type StackTarget } from "../pulumi/target";
import { noteBefore } from "./before";
import { forwardImpact } from "./forward";
import { lookAtWave } from "./health";
import { clusterStore, Journal } from "./journal";
import { readUnfinished, writeMarks } from "./marks";
import { fleetDigest, membersOf, narrowed } from "./members";
import { putForward, readReverted, revert } from "./revert";
import type { Surroundings } from "./run";
import { type Watching, watchWave } from "./watch";
import type { Wave } from "./waves";

export interface Listeners {
  /** Called as each wave begins. Waves are numbered from 1. */
  readonly onWave?: (wave: Wave, number: number) => void;
  /** Called with the progress of each preview and update, and with what a wave is waiting for. */
  readonly onProgress?: OnProgress;
}

interface Settings extends PlanSettings, Listeners {
  readonly patience: number;
  readonly once?: boolean;
  readonly deferred?: boolean;
}

/** @param onRefused Given by a run that can do without the record. */
export const journalOf = ({ live, project, stack }: StackTarget, onRefused?: (reason: string) => void): Journal =>
  new Journal(clusterStore(live, `${project}/${shortName(stack)}`, onRefused), Date.now);

export const pause = ({ control }: StackTarget, seconds: number): Promise<void> =>
  sleep(seconds * 1000, undefined, { signal: control?.signal }).catch((cause: unknown) => {
    throw new Interrupted("It was interrupted while it waited for a wave or a window.", { cause });
  });

const notHandedOver =
  "These are not the files that `talos-fleet up --defer` last accepted, so nobody has approved their plan. Run that first.";

export function surroundingsOf(target: StackTarget, settings: Settings): Surroundings {
  const { fleetPath, live } = target;
  const { patience, once, deferred, impact = true, impactSeconds = defaultImpactSeconds } = settings;
  const digest = fleetDigest(target);
  if (!digest) throw new CannotRun(`A rollout needs fleet files that load. Run: talos-fleet validate ${fleetPath}`);
  const say = (message: string) => settings.onProgress?.(message);
  const unrecorded = (reason: string) =>
    say(`warning: This rollout is not recorded, so a kill loses its soak. ${reason}`);
  const journal = journalOf(target, once || deferred ? undefined : unrecorded);
  let whole: Planned;
  return {
    journal,
    now: Date.now,
    async survey() {
      whole = await planFleet(target, settings);
      return { plan: whole.plan, members: membersOf(whole) };
    },
    async plan({ tenants, urns }) {
      const part = narrowed(whole, ({ targets, shared }) => [
        ...tenants.flatMap((tenant) => targets.get(tenant) ?? []),
        ...urns.filter((urn) => shared.includes(urn)).map(urnPattern),
      ]);
      if (!part) return undefined;
      const made = await planFleet(target, { ...settings, ...part });
      return { plan: made.plan, apply: () => applyPlan(made) };
    },
    forwardImpact: async (pools) => (impact ? forwardImpact(target, pools, impactSeconds) : undefined),
    async objections() {
      if (fleetDigest(target) !== digest)
        return refusal("files", "The fleet's files have changed since the first wave was planned.");
      return deferred && (await journal.read()).handedOver !== digest ? refusal("deferred", notHandedOver) : [];
    },
    async leftovers() {
      const [marks, reverted, { waves }] = await Promise.all([
        readUnfinished(live),
        readReverted(live),
        journal.read(),
      ]);
      return { marks, reverted, waves };
    },
    mark: (tenants, mark) => writeMarks(live, tenants, mark),
    noteBefore: ({ tenants }, remedy) => noteBefore(live, tenants, remedy),
    watch({ tenants, soak }, earlier) {
      const look = (proven: ReadonlySet<string>) => lookAtWave(live, tenants, patience, proven);
      const save = (watching: Watching) => journal.save(watching);
      const watcher = { look, say, save, now: Date.now, sleep: (seconds: number) => pause(target, seconds) };
      return watchWave(watcher, { soak, patience, once }, earlier);
    },
    revert: (tenants) => revert(live, tenants),
    putForward: (tenants) => putForward(live, tenants),
    announce: (wave, number) => settings.onWave?.(wave, number),
    say,
  };
}
