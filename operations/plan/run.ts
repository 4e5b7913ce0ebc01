import { writeFileSync } from "node:fs";
import { CannotRun } from "../common/outcome";
import { type AsOf, today } from "../end-dates/model";
import { openStack, type StackOptions } from "../pulumi/target";
import { dueIn, dueInFleet, readCertificates } from "./end-dates";
import { type Condition, failOnProblems, withProblems } from "./limits";
import { membersOfFleet, type PlanMember, readPlanMembers } from "./roster";
import type { FleetPlan } from "./merge";
import { planFleet, type PlanSettings, recordUnchanged } from "./planner";
import { joinSaved } from "./saved";

/** What every operation that makes a plan takes. */
export interface PreviewOptions extends StackOptions, Omit<PlanSettings, "selection" | "targets"> {
  /** Refuses a plan that has any of these. */
  readonly failOn?: readonly Condition[];
}

export interface PlanOptions extends PreviewOptions, AsOf {
  /** A file to write the plan to, as JSON. */
  readonly save?: string;
  /** Files of saved plans to join, in place of a preview. `only` must name the stacks that they should cover. */
  readonly merge?: readonly string[];
  /** Lets later plans skip the stacks that this one finds unchanged. */
  readonly record?: boolean;
  /** Told of every tenant that the plan was made for, with its ring and its windows. */
  readonly onMembers?: (members: readonly PlanMember[]) => void;
}

function save(file: string, text: string): void {
  try {
    writeFileSync(file, text);
  } catch (error) {
    throw new CannotRun(
      `--save: ${file} cannot be written (${(error as NodeJS.ErrnoException).code}). Give another path.`,
      { cause: error },
    );
  }
}

/** How much longer than the preview the certificates may take to read. */
const certificatesMs = 10_000;

async function previewed(options: PlanOptions): Promise<FleetPlan> {
  const day = today(options);
  const target = openStack(options);
  const late = new AbortController();
  const [planned, certificates] = await Promise.all([
    planFleet(target, options, { toApply: false }).finally(() =>
      setTimeout(() => late.abort(), certificatesMs).unref(),
    ),
    readCertificates(target.live.until(late.signal)),
  ]);
  const fleet = planned.stacks?.layout.fleet;
  options.onMembers?.(fleet ? membersOfFleet(fleet) : (planned.declared?.members ?? []));
  const due = fleet
    ? dueInFleet(fleet, certificates, day)
    : dueIn(planned.declared?.lifespans ?? [], certificates, day);
  const plan = { ...planned.plan, ...due };
  return withProblems(plan, options.record ? await recordUnchanged(planned) : []);
}

/**
 * `talos-fleet plan`: previews the fleet with the policy packs, and says which workers it replaces and why. A plan that
 * must not be applied is returned too, with an error among its `problems`; `isRefused` tells.
 */
export async function makePlan(options: PlanOptions): Promise<FleetPlan> {
  // An earlier plan must not pass for this one if the preview cannot be made.
  if (options.save) save(options.save, "{}\n");
  const made = options.merge ? joinSaved(options.stack, options.merge, options.only) : await previewed(options);
  if (options.merge) options.onMembers?.(readPlanMembers(options));
  const plan = withProblems(made, failOnProblems(made, options.failOn ?? []));
  if (options.save) save(options.save, `${JSON.stringify(plan, null, 2)}\n`);
  return plan;
}
