/** Carries out a survey. Each step leaves things so that a new survey finds what remains to be done. */
import { tenantId } from "../../components/base/kubernetes/names";
import { titleOf } from "../../components/live/objects";
import { type Draft, Refused } from "../change/draft";
import { apply, preview } from "../change/stack";
import type { OnProgress } from "../common/progress";
import { deploymentOf, isClusterApi } from "../plan/owners";
import { templateChanges } from "../plan/rollout";
import type { Step } from "../pulumi/events";
import type { StackTarget } from "../pulumi/target";
import { confirmUntouched, forget, suspend, unmark } from "./handover";
import { sortLeftovers } from "./leftovers";
import type { Running } from "./running";
import type { Survey } from "./survey";

const lastApplied = "kubectl.kubernetes.io/last-applied-configuration";

/** The survey predicted from the fleet that no pool rolls. This checks that against Pulumi's preview. */
function refuseRolls(steps: readonly Step[], tenants: readonly Running[]): void {
  const sent = steps.filter((step) => isClusterApi(step, "MachineDeployment")).map((step) => deploymentOf(step));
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

export async function carryOut(
  target: StackTarget,
  draft: Draft,
  survey: Survey,
  onProgress?: OnProgress,
): Promise<void> {
  const { live } = target;
  const all = survey.adoptions.map(({ running }) => running);
  const tenants = survey.adoptions.filter(({ needsUp }) => needsUp).map(({ running }) => running);
  const selection = { tenants, catalog: draft.fleet.catalog?.managed };
  const needsUp = tenants.length + survey.goldens.length > 0;
  const releases = [...all.flatMap(({ release }) => release ?? []), ...survey.releases];

  draft.save();
  if (needsUp) {
    onProgress?.("Previewing.");
    refuseRolls(await preview(target, selection), tenants);
  }
  for (const release of releases) await suspend(live, release);
  for (const { configTemplate } of tenants.flatMap(({ pools }) => pools)) {
    // The chart's Job leaves a second copy of the tokens here.
    if (!configTemplate?.metadata.annotations?.[lastApplied]) continue;
    await live.patch(configTemplate, configTemplate.metadata, { metadata: { annotations: { [lastApplied]: null } } });
  }
  if (needsUp) {
    onProgress?.("Applying.");
    await apply(target, selection);
  }

  await confirmUntouched(live, releases);
  for (const release of releases) {
    onProgress?.(`Removing the release ${tenantId(release)}, and none of its objects.`);
    await forget(live, release);
  }
  for (const golden of survey.goldens) await unmark(live, golden);
  for (const running of all) {
    const { taken, obsolete } = await sortLeftovers(live, draft.tenant(running)!);
    await Promise.all(taken.map(({ object, wanted }) => unmark(live, object, wanted)));
    await Promise.all(obsolete.map((object) => live.delete(object, object.metadata)));
  }
}
