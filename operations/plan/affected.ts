import { idOf } from "../../components/model/fleet/part";
import { requireLayout } from "../change/stack";
import { atLeast, checkOptions } from "../common/options";
import { openStack, type StackOptions } from "../pulumi/target";
import { isSharded } from "../shards/layout";
import { inBatches } from "../shards/parallel";
import { Receipts } from "../shards/receipts";
import { packsFor, type PlanSettings } from "./planner";

export interface ShardsOptions extends StackOptions, Pick<PlanSettings, "packs" | "policyConfig" | "onProgress"> {
  /** The most lists over which to spread the affected stacks. @default 1 */
  readonly batches?: number;
}

export interface ShardList {
  readonly stacks: readonly {
    readonly stack: string;
    /** Whether the backend has it. */
    readonly exists: boolean;
    /** Whether a plan with the same packs would preview it. */
    readonly affected: boolean;
    /** Each as `namespace/name`. */
    readonly tenants: readonly string[];
  }[];
  /** The affected stacks, in lists of even length. There is always one list. */
  readonly batches: readonly (readonly string[])[];
}

/**
 * `talos-fleet shards`: a fleet's stacks, their tenants, and which of them a plan would preview.
 * @throws Refused if the fleet has an error.
 */
export async function listShards(options: ShardsOptions): Promise<ShardList> {
  checkOptions(options, { batches: atLeast(1) });
  const target = openStack(options);
  const layout = await requireLayout(target);
  const receipts = await Receipts.read(layout, packsFor(target, options, layout));
  if (receipts.unread && isSharded(layout))
    options.onProgress?.(`warning: Every stack counts as affected. ${receipts.unread}`);
  const stacks = layout.members.map((member) => ({
    stack: member.stack,
    exists: member.state !== undefined,
    affected: !receipts.isCurrent(member),
    tenants: member.part.tenants.map(idOf),
  }));
  const affected = stacks.filter((each) => each.affected).map(({ stack }) => stack);
  return { stacks, batches: inBatches(affected, options.batches ?? 1) };
}
