/** Carries out a survey. Each step leaves things so that a new survey finds what remains to be done. */
import { titleOf } from "../../components/live/objects";
import { digText } from "../../components/base/values/data";
import { tenantId } from "../../components/base/kubernetes/names";
import { say } from "../../cli/change/command";
import { type Draft, Refused } from "../change/draft";
import { apply, preview } from "../change/stack";
import type { Step } from "../pulumi/events";
import { isClusterApi, objectOf } from "../plan/owners";
import { templateChanges } from "../plan/rollout";
import type { StackTarget } from "../pulumi/target";
import { forget, suspend, unmark } from "./handover";
import { sortLeftovers } from "./leftovers";
import type { Running } from "./running";
import type { Survey } from "./survey";

const lastApplied = "kubectl.kubernetes.io/last-applied-configuration";

/** The survey predicts from the fleet. This holds it to what the engine is really about to send. */
function refuseRolls(steps: readonly Step[], tenants: readonly Running[]): void {
  const sent = steps.filter((step) => isClusterApi(step, "MachineDeployment")).map((step) => objectOf(step));
  const staying = tenants.flatMap(({ pools }) => pools).filter((pool) => pool.machineTemplate && pool.configTemplate);
  const problems = staying.flatMap(({ deployment }) => {
    const next = sent.find((object) => titleOf(object) === titleOf(deployment));
    const changed = next ? templateChanges(deployment, next).map(({ field }) => field) : [];
    return changed.length > 0
      ? [`${titleOf(deployment)} would roll, by its ${changed.join(", ")}. Nothing was applied.`]
      : [];
  });
  if (problems.length > 0) throw new Refused(problems);
}

export async function adopt(target: StackTarget, draft: Draft, survey: Survey): Promise<void> {
  const { live } = target;
  const all = survey.adoptions.map(({ running }) => running);
  const tenants = survey.adoptions.filter(({ needsUp }) => needsUp).map(({ running }) => running);
  const selection = { tenants, catalog: draft.fleet.catalog?.managed };
  const needsUp = tenants.length + survey.goldens.length > 0;
  const releases = [...all.flatMap(({ release }) => release ?? []), ...survey.releases];

  draft.save();
  if (needsUp) {
    say("Previewing.");
    refuseRolls(await preview(target, selection), tenants);
  }
  for (const release of releases) await suspend(live, release);
  for (const { configTemplate } of tenants.flatMap(({ pools }) => pools)) {
    // The chart's Job leaves a second copy of the tokens here.
    if (!configTemplate || !digText(configTemplate, "metadata", "annotations", lastApplied)) continue;
    await live.patch(configTemplate, configTemplate.metadata, { metadata: { annotations: { [lastApplied]: null } } });
  }
  if (needsUp) {
    say("Applying.");
    await apply(target, selection);
  }

  for (const release of releases) {
    say(`Removing the release ${tenantId(release)}, and none of its objects.`);
    await forget(live, release);
  }
  for (const golden of survey.goldens) await unmark(live, golden);
  for (const running of all) {
    const { taken, obsolete } = await sortLeftovers(live, draft.tenant(running)!);
    await Promise.all(taken.map(({ object, wanted }) => unmark(live, object, wanted)));
    await Promise.all(obsolete.map((object) => live.delete(object, object.metadata)));
  }
}
