/**
 * Puts into state what a killed update without checkpoints has created. The program runs on that update's files, and only
 * for the objects that exist, so the cluster stays as it is. The state is then one that checkpoints could have left, and
 * the plan that follows judges any edit of the files as it would judge it for a tenant that runs.
 */
import { Intents } from "../../components/live/intents";
import { titleOf } from "../../components/live/objects";
import { some } from "../common/lists";
import { CannotRun, counted } from "../common/outcome";
import type { Reporting } from "../common/progress";
import { Interrupted, updateStack } from "../pulumi/engine";
import { errorLines } from "../pulumi/events";
import { despiteStaleLocks } from "../pulumi/locks";
import { shortName, type StackTarget } from "../pulumi/target";
import { createShard, qualified, readStates } from "../shards/backend";
import { defaultParallel, inParallel } from "../shards/parallel";
import { type Intent, parseIntent } from "./intent";
import { catchUpTargets, findLeftovers, type Leftovers, unreadyAmong } from "./leftovers";
import { recordedIn, underIntent } from "./update";

/** So that the arguments of a run stay well within what a system allows. */
const targetsAtOnce = 2000;

/** A pattern that no resource matches. With no target at all, an update would apply everything. */
const nothing = "**::talos-fleet-no-resource";

/** @returns The errors of the run. */
async function record(target: StackTarget, stack: string, intent: Intent, leftovers: Leftovers, urns: string[]) {
  const { projectDir, configFile, control } = target;
  const request = {
    ...control,
    projectDir,
    stack: qualified(target, stack),
    configFile: stack === shortName(target.stack) ? undefined : configFile,
    targets: [nothing, ...urns.slice(0, targetsAtOnce)],
  };
  const update = () => updateStack(underIntent(request, intent, { catchUp: { unready: unreadyAmong(leftovers) } }));
  return errorLines((await despiteStaleLocks(projectDir, [request.stack], update)).findings);
}

async function catchUpStack(target: StackTarget, intents: Intents, stack: string, { onProgress }: Reporting) {
  const { namespace, name } = intents.address(stack);
  const giveUp =
    `To go on without it, run \`kubectl -n ${namespace} delete secret ${name}\`, and then adopt or delete the tenants ` +
    "that it has created (docs/guides/disasters.md#a-killed-run).";
  const text = await intents.read(stack);
  if (text === undefined) return;
  const intent = parseIntent(text);
  if (!intent) throw new CannotRun(`The record of what a killed update was to create is damaged. ${giveUp}`);

  const look = async () => {
    const recorded = await recordedIn(target, qualified(target, stack));
    const leftovers = await findLeftovers(target.live, intent, recorded);
    return { recorded, leftovers, urns: catchUpTargets(intent, leftovers, recorded) };
  };
  let seen = await look();
  // The engine may outlive the command that was killed. Only its final write, or a run that gets its lock, shows its end.
  let hasEnded = intent.resources.some(({ urn }) => seen.recorded.has(urn));
  while (!hasEnded || seen.leftovers.size > 0) {
    const { leftovers, urns } = seen;
    onProgress?.(`An update of ${stack} was killed. Recording the ${counted(leftovers.size, "object")} that it made.`);
    const errors = await record(target, stack, intent, leftovers, urns);
    [hasEnded, seen] = [true, await look()];
    const stuck = [...leftovers].filter(([urn]) => seen.leftovers.has(urn));
    if (stuck.length === 0 || urns.some((urn) => seen.recorded.has(urn))) continue;
    const objects = some(stuck.map(([, object]) => titleOf(object)));
    throw new CannotRun(
      [`A killed update made ${objects}, which could not be recorded.`, ...errors, giveUp].join("\n"),
    );
  }
  await intents.remove(stack);
}

export interface CaughtUp {
  /** Whether this account can find an intent again, and so may record one. */
  readonly seesIntents: boolean;
  /** Why each stack that still has an intent does. Its program refuses to run. */
  readonly failures: readonly { readonly stack: string; readonly message: string }[];
}

/** The caller holds the environment's lock, for the stacks in `only` or for all. */
export async function catchUp(
  target: StackTarget,
  settings: Reporting & { readonly only?: readonly string[]; readonly parallel?: number },
): Promise<CaughtUp> {
  const { only, parallel = defaultParallel } = settings;
  const intents = new Intents(target.live, target.project);
  const open = await intents.list(shortName(target.stack));
  const stacks = (open ?? []).map(({ stack }) => stack).filter((stack) => only?.includes(stack) ?? true);
  const states = stacks.length > 0 ? await readStates(target) : undefined;
  const failures = await inParallel(states?.has(shortName(target.stack)) ? stacks : [], parallel, async (stack) => {
    try {
      if (!states?.has(stack)) await createShard(target, stack);
      await catchUpStack(target, intents, stack, settings);
      return [];
    } catch (error) {
      if (!(error instanceof CannotRun) || error instanceof Interrupted) throw error;
      return [{ stack, message: error.message }];
    }
  });
  return { seesIntents: open !== undefined, failures: failures.flat() };
}
