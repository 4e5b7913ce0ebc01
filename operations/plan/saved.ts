/** Joins plans that the jobs of a matrix have saved. */
import { readFileSync } from "node:fs";
import * as z from "zod";
import { show } from "../../components/base/checks/problems";
import { repeats } from "../../components/base/values/data";
import { CannotRun } from "../common/outcome";
import { asPart, type FleetPlan, mergePlans } from "./merge";
import { noPlan } from "./stack-plan";

const list = z.array(z.looseObject({}));
const savedSchema = z.looseObject({
  stack: z.string(),
  tenants: list,
  goldens: list,
  objects: list,
  problems: list,
  steps: list,
  impact: z.looseObject({ tenants: list, room: z.looseObject({ quotas: z.looseObject({}) }) }).optional(),
  stacks: z.array(z.looseObject({ stack: z.string(), changes: z.int(), refused: z.boolean() })).optional(),
});

/** None for a job that could make no plan, which saves an empty map. */
function readSaved(file: string, root: string): FleetPlan[] {
  let plan: FleetPlan;
  try {
    const text = readFileSync(file, "utf8");
    if (text.trim() === "{}") return [];
    plan = savedSchema.parse(JSON.parse(text)) as unknown as FleetPlan;
  } catch (error) {
    throw new CannotRun(`--merge: ${show(file)} is not a plan. Give files that \`plan --save\` wrote.`, {
      cause: error,
    });
  }
  if (plan.stack === root) return [plan];
  throw new CannotRun(`--merge: ${show(file)} is a plan of stack ${show(plan.stack)}. Give those of ${root} only.`);
}

/** @param expected The stacks that the files must cover, so that a job which died cannot pass for one with no changes. */
export function joinSaved(root: string, files: readonly string[], expected: readonly string[] | undefined): FleetPlan {
  if (!expected) throw new CannotRun("--merge needs --only, with the stacks that the files should cover.");
  const parts = files.flatMap((file) => readSaved(file, root));
  if (parts.length === 0) throw new CannotRun("--merge: none of the files holds a plan. The jobs' logs say why.");
  // The plan of a single stack, or of files with an error, is already whole.
  const whole = parts.find(({ stacks }) => !stacks);
  if (whole) return whole;

  const covered = parts.flatMap(({ stacks }) => stacks!.map(({ stack }) => stack));
  const [twice] = repeats(covered);
  if (twice !== undefined) throw new CannotRun(`--merge: two files hold a plan of ${show(covered[twice])}. Give one.`);
  const message = "No plan of it was saved. The log of its job says why.";
  const missing = [...new Set(expected)]
    .filter((stack) => !covered.includes(stack))
    .map((stack) => asPart(stack, noPlan(stack, [{ severity: "error", source: "preview", message }])));
  // Every part has the end dates of the whole fleet.
  const { stackCount, endDates, certificatesUnread } = parts[0]!;
  const plan = {
    ...mergePlans(root, stackCount!, [...parts, ...missing]),
    ...(endDates && { endDates }),
    ...(certificatesUnread && { certificatesUnread }),
  };
  // Nobody has seen what the missing stacks would change.
  return missing.length > 0 ? { ...plan, id: undefined } : plan;
}
