/** Reduces the engine's events to the steps and findings of one run. The engine has already hidden every secret value. */
import type { EngineEvent, StepEventMetadata, StepEventStateMetadata } from "@pulumi/pulumi/automation";
import type { Finding } from "../../components/base/checks/finding";
import { redact } from "../../components/base/checks/problems";
import { ruleLinks } from "../../components/base/checks/rules";
import type { Metadata } from "../../components/base/kubernetes/manifest";
import type { Data } from "../../components/base/values/data";

export type Operation = "same" | "create" | "update" | "replace" | "delete";

export interface ResourceState {
  readonly inputs: Data;
  readonly protect: boolean;
}

/** What happens to one resource. Of one that stays the same, only the name, namespace and labels are kept. */
export interface Step {
  readonly op: Operation;
  readonly urn: string;
  readonly type: string;
  readonly parent: string;
  readonly before?: ResourceState;
  readonly after?: ResourceState;
  /** The inputs that differ. */
  readonly paths: readonly string[];
}

/** An error or a warning of a run. If a policy gave it, its `rule` is `pack/rule`. */
export type EngineFinding = Finding & { readonly urn?: string };

/** The other halves of a replacement, reads and refreshes say nothing more. */
const operations: Readonly<Record<string, Operation>> = {
  same: "same",
  create: "create",
  import: "create",
  update: "update",
  replace: "replace",
  "import-replacement": "replace",
  delete: "delete",
};

/** What the engine says about itself, and not about the change. */
const chatter = /^((preview|update) failed|using pulumi-\S+ from \$PATH.*|resource plugin \S+ is expected to have.*)$/s;

export const resourceName = (urn: string): string => urn.split("::").slice(3).join("::");

/** What follows the `#` of any other address may be a secret. */
const manualLinks = new Set(ruleLinks.values());

/** An API server quotes the values that it rejects, and the engine does not know which of those are secret. */
export const withoutCredentials = (text: string): string =>
  text.replace(/\S+/g, (word) => (manualLinks.has(word) ? word : redact(word))).replace(/[\w+/-]{43}=(?!=)/g, "***");

/** What the engine puts in place of a value that a preview cannot know. */
export const unknown = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

export const unknownShown = (text: string): string => text.replaceAll(unknown, "(not known yet)");

function stateOf(state: StepEventStateMetadata | undefined, whole: boolean): ResourceState | undefined {
  if (!state) return undefined;
  const inputs: { readonly metadata?: Partial<Metadata> } | undefined = state.inputs;
  const { name, namespace, labels } = inputs?.metadata ?? {};
  return { inputs: whole ? state.inputs : { metadata: { name, namespace, labels } }, protect: state.protect === true };
}

export function stepOf(event: StepEventMetadata): Step | undefined {
  const { urn, type, old, new: next } = event;
  const known = operations[event.op];
  if (!known || type === "pulumi:pulumi:Stack") return undefined;
  // Lifting protection changes no input, but it is what lets a later run delete the resource.
  const op = known === "same" && Boolean(old?.protect) !== Boolean(next?.protect) ? "update" : known;
  return {
    op,
    urn,
    type,
    parent: (next ?? old)?.parent ?? "",
    before: stateOf(old, op !== "same"),
    after: stateOf(next, op !== "same"),
    paths: event.detailedDiff ? Object.keys(event.detailedDiff).sort() : (event.diffs ?? []),
  };
}

/** Undefined for what is shown only in passing or for debugging. */
function diagnosticOf({ diagnosticEvent: diagnostic }: EngineEvent) {
  if (!diagnostic || diagnostic.ephemeral || (diagnostic.severity as string) === "debug") return undefined;
  const message = withoutCredentials(diagnostic.message.trim());
  if (!message || chatter.test(message)) return undefined;
  return { severity: diagnostic.severity, message, urn: diagnostic.urn || undefined };
}

export function findingOf(event: EngineEvent): EngineFinding | undefined {
  const { policyEvent: violation } = event;
  if (violation) {
    return {
      severity: violation.enforcementLevel === "mandatory" ? "error" : "warning",
      // The first of several lines is the rule's description, which is the same in each of its violations.
      message: withoutCredentials(violation.message.trim().replace(/^.*\n/, "")),
      urn: violation.resourceUrn || undefined,
      rule: `${violation.policyPackName}/${violation.policyName}`,
    };
  }
  const said = diagnosticOf(event);
  return said?.severity === "error" || said?.severity === "warning" ? { ...said, severity: said.severity } : undefined;
}

/** A line that is logged for information. */
export function noteOf(event: EngineEvent): string | undefined {
  const said = diagnosticOf(event);
  return said?.severity.startsWith("info") ? said.message : undefined;
}

/** The errors of a run, each with the name of its resource. */
export const errorLines = (findings: readonly EngineFinding[]): string[] =>
  findings
    .filter(({ severity }) => severity === "error")
    .map(({ urn, message }) => (urn ? `${resourceName(urn)}: ${message}` : message));
