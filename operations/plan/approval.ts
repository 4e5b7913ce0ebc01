/** Ties an update to a plan that someone has read. */
import { readFileSync } from "node:fs";
import * as z from "zod";
import { show } from "../../components/base/checks/problems";
import type { Manifest } from "../../components/base/kubernetes/manifest";
import { canonicalJson, sha256 } from "../../components/base/values/canonical";
import { CannotRun, counted } from "../common/outcome";
import { resourceName, type Step } from "../pulumi/events";
import { shortName } from "../pulumi/target";
import { type Changes, type Plan, poolsOf, type StepDigest } from "./model";
import { objectOf } from "./owners";

const hash = (value: unknown) => sha256(canonicalJson(value)).slice(0, 32);
const idPattern = /^[0-9a-f]{32}$/;

const addressOf = ({ kind, metadata }: Manifest) => [kind, metadata.namespace, metadata.name].join("/");

/**
 * Inputs hold no replica count and no status, so autoscaling changes no digest.
 * @param rendered The fleet's objects. The engine hides all of a Secret, so its content is taken from here, where
 * placeholders stand for the tokens.
 */
export function digestSteps(steps: readonly Step[], rendered: readonly Manifest[]): StepDigest[] {
  const secrets = new Map(
    rendered.filter(({ kind }) => kind === "Secret").map((secret) => [addressOf(secret), secret]),
  );
  return steps
    .filter(({ op }) => op !== "same")
    .map((step) => {
      const { op, urn, before, after } = step;
      return { op, urn, digest: hash({ before, after, content: secrets.get(addressOf(objectOf(step))) }) };
    })
    .sort((a, b) => (`${a.urn} ${a.op}` < `${b.urn} ${b.op}` ? -1 : 1));
}

/** The rolled pools count too: after an edit by hand, the same steps can roll a pool that they did not before. */
export function planId(stack: string, steps: readonly StepDigest[], changes: Changes): string {
  const rolled = poolsOf(changes).flatMap(({ tenant, pool, action }) => (action === "rolled" ? [[tenant, pool]] : []));
  return hash({ stack: shortName(stack), steps, rolled });
}

const approvalSchema = z.object({
  id: z.string().regex(idPattern),
  stack: z.string().optional(),
  steps: z.array(z.object({ op: z.string(), urn: z.string(), digest: z.string() })).optional(),
});

export type Approval = Partial<Pick<Plan, "id" | "stack" | "steps">>;

/** Takes a plan's ID, or the file that holds its JSON. */
export function readApproval(given: string): Approval {
  if (idPattern.test(given)) return { id: given };
  try {
    return approvalSchema.parse(JSON.parse(readFileSync(given, "utf8")));
  } catch (error) {
    throw new CannotRun(
      `--plan: ${show(given)} is neither a plan's ID nor a file with a plan that has one. Give the 32 hex digits that ` +
        "`plan` prints, or the file that `plan --save` writes. A plan whose preview failed has no ID.",
      { cause: error },
    );
  }
}

function differences(approved: readonly StepDigest[], actual: readonly StepDigest[]): string[] {
  const old = new Map(approved.map((step) => [step.urn, step]));
  const urns = new Set(actual.map(({ urn }) => urn));
  const title = ({ op, urn }: StepDigest) => `${op} ${urn.split("::")[2]?.split(":").at(-1)} ${resourceName(urn)}`;
  return [
    ...actual.flatMap((step) => {
      const known = old.get(step.urn);
      if (!known) return [`not approved: ${title(step)}`];
      return known.op === step.op && known.digest === step.digest ? [] : [`different: ${title(step)}`];
    }),
    ...approved.filter(({ urn }) => !urns.has(urn)).map((step) => `no longer planned: ${title(step)}`),
  ];
}

export function approvalProblem(approval: Approval, plan: Plan): string | undefined {
  if (approval.id === plan.id) return undefined;
  const found = approval.steps ? differences(approval.steps, plan.steps) : [];
  const of = approval.stack && approval.stack !== plan.stack ? `, of stack ${approval.stack}` : "";
  return [
    `This is plan ${plan.id}, but the approved one is ${approval.id}${of}. Review this plan, and pass its ID.`,
    ...found.slice(0, 20),
    ...(found.length > 20 ? [`and ${counted(found.length - 20, "more difference")}`] : []),
  ].join("\n");
}
