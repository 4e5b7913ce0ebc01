import { tenantId } from "../../components/base/kubernetes/names";
import { shardName } from "../../components/model/shards/schema";
import { Draft, Refused } from "../change/draft";
import { tenantArgument } from "../change/tenant";
import { checkOptions } from "../common/options";
import { CannotRun } from "../common/outcome";
import type { Reporting } from "../common/progress";
import { withEnvironmentLock } from "../pulumi/environment-lock";
import { openStack, type StackOptions } from "../pulumi/target";
import { readStates } from "../shards/backend";
import { type Layout, layoutOf } from "../shards/layout";
import { carryOut, surveyMoves } from "./move";

export interface MoveReport {
  /** False until it is applied. */
  readonly done: boolean;
  /** Each tenant whose state goes from one stack to another. */
  readonly moves: readonly { readonly tenant: string; readonly from: string; readonly to: string }[];
  /** State to forget, which a refused update or a killed move has left. */
  readonly spareCopies: readonly { readonly tenant: string; readonly stack: string }[];
  /** The fleet files that are edited. */
  readonly files: readonly string[];
}

export interface MoveOptions extends StackOptions, Reporting {
  /** Each as `namespace/name`, or the name alone. @default all that are in another stack than the files say */
  readonly tenants?: readonly string[];
  /** First assigns the tenants to this shard, in their files. */
  readonly to?: string;
}

export interface PreparedMove {
  /** What `apply` would do. */
  readonly report: MoveReport;
  apply(): Promise<MoveReport>;
}

export const movesNothing = ({ moves, spareCopies, files }: MoveReport): boolean =>
  moves.length + spareCopies.length + files.length === 0;

/** The survey is made without the lock, and a copy that it found spare may since have become the only one. */
async function refuseIfWritten({ target, members }: Layout): Promise<void> {
  const surveyed = new Map(members.map(({ stack, state }) => [stack, state?.mark]));
  for (const [stack, { mark }] of await readStates(target)) {
    if (mark === surveyed.get(stack)) continue;
    throw new Refused([`Stack ${stack} was written after the move was worked out, so nothing is moved. Run it again.`]);
  }
}

/**
 * `talos-fleet move`: brings tenants' state to the stacks that the fleet assigns them to, with no roll and the same
 * secrets. Nothing changes before `apply`.
 * @throws Refused if the fleet has an error, or if a secret would be lost.
 */
export async function prepareMove(options: MoveOptions): Promise<PreparedMove> {
  const { to, tenants: names = [], onProgress } = options;
  checkOptions(options, { to: shardName });
  if (to !== undefined && names.length === 0) throw new CannotRun("--to needs the tenants to move. Name at least one.");
  const target = openStack(options);
  const draft = new Draft(target.fleetPath);
  const tenants = names.map((name) => tenantArgument(name, draft.fleet));
  const stranger = tenants.find((tenant) => !draft.tenant(tenant));
  if (stranger) throw new CannotRun(`The fleet ${target.fleetPath} has no tenant ${tenantId(stranger)}.`);
  if (to !== undefined) for (const tenant of tenants) draft.set(tenant, ["shard"], to);

  const named = tenants.map(tenantId);
  const layout = await layoutOf(target, draft.fleet, []);
  const survey = await surveyMoves(layout, named);
  const report = {
    done: false,
    moves: survey.moves.map(({ tenant, stack, to: assigned }) => ({ tenant, from: stack, to: assigned })),
    spareCopies: survey.drops.map(({ tenant, stack }) => ({ tenant, stack })),
    files: draft.changes.map(({ file }) => file),
  };
  return {
    report,
    apply: () =>
      withEnvironmentLock(target, { command: "move", onProgress }, async () => {
        await refuseIfWritten(layout);
        draft.save();
        await carryOut(layout, survey, named, onProgress);
        return { ...report, done: true };
      }),
  };
}
