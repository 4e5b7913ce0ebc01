import { formatDuration } from "../../components/base/values/duration";
import { localTime } from "../../components/model/maintenance/calendar";
import { groupBy, some } from "../../operations/common/lists";
import { counted } from "../../operations/common/outcome";
import type { Reversal } from "../../operations/rollout/revert";
import type { Rollout } from "../../operations/rollout/run";
import type { Wave } from "../../operations/rollout/waves";
import { problemSections } from "../plan/sections";
import { sectionText } from "../plan/terminal";
import { printable, table } from "../text";

const ringText = ({ kind, ring }: Wave) =>
  ({ remedy: "(halted)", resume: ring ?? "(unfinished)", ring: ring ?? "(none)" })[kind];

export function waveText(wave: Wave, number: number): string {
  const work = wave.kind === "resume" ? "was started earlier" : `replaces ${counted(wave.replaced, "VM")}`;
  return `Wave ${number}, ring ${ringText(wave)}, ${work}: ${some(wave.tenants, 10)}`;
}

const stateText = ({ state, opens }: Rollout["waves"][number]) =>
  state === "pending" && opens ? `from ${localTime(Date.parse(opens))}` : state;

export function scheduleText({ waves, skipped }: Rollout): string {
  const rows = waves.map((wave, i) =>
    [
      i + 1,
      ringText(wave),
      wave.replaced,
      wave.inFlight,
      formatDuration(wave.soak),
      stateText(wave),
      some(wave.tenants, 10),
    ].map(String),
  );
  const reasons = {
    paused: "Paused",
    "later ring": "In later rings",
    deleted: "To be deleted by `up`",
    "not selected": "Not selected",
  };
  const left = [...groupBy(skipped, ({ reason }) => reason)].map(
    ([reason, group]) =>
      `${reasons[reason]}, and so skipped: ${group.map(({ tenant }) => printable(tenant)).join(", ")}`,
  );
  const header = ["WAVE", "RING", "REPLACED", "IN FLIGHT", "SOAK", "STATE", "TENANTS"];
  return [rows.length > 0 ? table(header, rows) : "No tenant needs a wave.", ...left].join("\n");
}

const reversalText = ({ tenant, pools, kept }: Reversal) =>
  [
    pools.length > 0
      ? `${tenant} is back on its earlier templates: ${pools.join(", ")}`
      : `${tenant} has no pool that was taken back`,
    ...kept.map((line) => `  Not taken back: ${line}`),
  ]
    .map(printable)
    .join("\n");

/** A halt at one of these has touched no tenant, and the message of its problem has the remedy. */
const beforeTheWave = ["files", "deferred", "fit", "max-in-flight", "strays"];

function remedyOf({ problems, reverted }: Rollout): string {
  if (problems.every(({ rule = "" }) => beforeTheWave.includes(rule))) return "Run it again once that is mended.";
  const rest = reverted?.some(({ pools }) => pools.length > 0)
    ? "Follow the workers that go back with `status`. Mend or take back the change, or pause the tenant"
    : "Mend or take back the change, or pause the tenant";
  return `${rest}, and run this command again. If you mend the cause in the cluster, add --retry.`;
}

function ending(rollout: Rollout): string {
  const { outcome, waves, plan, waiting } = rollout;
  if (waiting) {
    const until = waiting.for === "wave" && waiting.until ? `, until ${localTime(Date.parse(waiting.until))}` : "";
    return `The rollout is ${printable(waiting.message)}${until}. A later run goes on with it.`;
  }
  if (outcome === "planned" || outcome === "refused") return "Nothing was applied.";
  if (outcome === "halted") {
    return (
      `The rollout halted at wave ${waves.findIndex(({ state }) => state === "halted") + 1}, and later waves are as they ` +
      `were. ${remedyOf(rollout)}`
    );
  }
  const unapplied = plan.objects.length > 0 || plan.goldens.some(({ action }) => action === "dropped" || !waves[0]);
  const rest = unapplied ? " Run `up` for the changes that belong to no tenant." : "";
  return `The rollout is complete, after ${counted(waves.length, "wave")}.${rest}`;
}

export const rolloutText = (rollout: Rollout): string =>
  [
    scheduleText(rollout),
    ...problemSections(rollout.problems, printable).map(sectionText),
    ...(rollout.reverted?.map(reversalText) ?? []),
    ending(rollout),
  ].join("\n\n");
