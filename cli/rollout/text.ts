import { groupBy, some } from "../../operations/common/lists";
import { counted } from "../outcome";
import { problemSections } from "../plan/sections";
import { sectionText } from "../plan/terminal";
import { printable, table } from "../text";
import type { Rollout } from "./run";
import type { Wave } from "./waves";

const ringText = ({ kind, ring }: Wave) =>
  ({ remedy: "(halted)", resume: "(unfinished)", ring: ring ?? "(none)" })[kind];

export function waveText(wave: Wave, number: number): string {
  const work = wave.kind === "resume" ? "was started earlier" : `replaces ${counted(wave.replaced, "VM")}`;
  return `Wave ${number}, ring ${ringText(wave)}, ${work}: ${some(wave.tenants, 10)}`;
}

export function scheduleText({ waves, skipped }: Rollout): string {
  const rows = waves.map((wave, i) =>
    [i + 1, ringText(wave), wave.replaced, wave.inFlight, wave.state, some(wave.tenants, 10)].map(String),
  );
  const reasons = { paused: "Paused", "later ring": "In later rings", deleted: "To be deleted by `up`" };
  const left = [...groupBy(skipped, ({ reason }) => reason)].map(
    ([reason, group]) =>
      `${reasons[reason]}, and so skipped: ${group.map(({ tenant }) => printable(tenant)).join(", ")}`,
  );
  const header = ["WAVE", "RING", "REPLACED", "IN FLIGHT", "STATE", "TENANTS"];
  return [rows.length > 0 ? table(header, rows) : "No tenant needs a wave.", ...left].join("\n");
}

function ending({ outcome, waves, plan }: Rollout): string {
  if (outcome === "planned" || outcome === "refused") return "Nothing was applied.";
  if (outcome === "halted") {
    return (
      `The rollout halted at wave ${waves.findIndex(({ state }) => state === "halted") + 1}, and later waves are as they ` +
      "were. Mend the cause, take the change back, or pause the tenant. Then run this command again."
    );
  }
  const unapplied = plan.objects.length > 0 || plan.goldens.some(({ action }) => action === "dropped" || !waves[0]);
  const rest = unapplied ? " Run `up` for the changes that belong to no tenant." : "";
  return `The rollout is complete, after ${counted(waves.length, "wave")}.${rest}`;
}

export const rolloutText = (rollout: Rollout): string =>
  [scheduleText(rollout), ...problemSections(rollout.problems, printable).map(sectionText), ending(rollout)].join(
    "\n\n",
  );
