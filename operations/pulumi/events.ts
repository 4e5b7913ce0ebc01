/** Reduces the engine's events to the steps and messages of one run. The engine has already hidden every secret value. */
import type { EngineEvent, StepEventMetadata, StepEventStateMetadata } from "@pulumi/pulumi/automation";
import { redact } from "../../components/base/checks/problems";
import { type Data, dig } from "../../components/base/values/data";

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

export interface Message {
  readonly severity: "error" | "warning" | "info";
  readonly text: string;
  readonly urn?: string;
  /** `pack/rule`, if a policy said it. */
  readonly policy?: string;
}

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

/** An API server quotes the values that it rejects, and the engine does not know which of those are secret. */
export const withoutCredentials = (text: string): string =>
  text.replace(/\S+/g, redact).replace(/[\w+/-]{43}=(?!=)/g, "***");

function stateOf(state: StepEventStateMetadata | undefined, whole: boolean): ResourceState | undefined {
  if (!state) return undefined;
  const head = ["name", "namespace", "labels"].map((key) => [key, dig(state.inputs, "metadata", key)] as const);
  return { inputs: whole ? state.inputs : { metadata: Object.fromEntries(head) }, protect: state.protect === true };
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

export function messageOf({ diagnosticEvent: diagnostic, policyEvent: violation }: EngineEvent): Message | undefined {
  if (violation) {
    return {
      severity: violation.enforcementLevel === "mandatory" ? "error" : "warning",
      // The first of several lines is the rule's description, which is the same in each of its violations.
      text: withoutCredentials(violation.message.trim().replace(/^.*\n/, "")),
      urn: violation.resourceUrn || undefined,
      policy: `${violation.policyPackName}/${violation.policyName}`,
    };
  }
  if (!diagnostic || diagnostic.ephemeral || (diagnostic.severity as string) === "debug") return undefined;
  const text = withoutCredentials(diagnostic.message.trim());
  if (!text || chatter.test(text)) return undefined;
  const severity = diagnostic.severity === "info#err" ? "info" : diagnostic.severity;
  return { severity, text, urn: diagnostic.urn || undefined };
}
