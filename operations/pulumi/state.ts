/** A stack's state, as `pulumi stack export` gives it. Only the fields that are read have a type. */
import type { Data } from "../../components/base/values/data";
import { pulumi } from "./commands";
import type { StackTarget } from "./target";

export interface SavedResource {
  readonly urn: string;
  readonly type: string;
  /** These fields are those of a Kubernetes object. Other resources lack them. */
  readonly inputs?: {
    readonly kind?: string;
    readonly metadata?: { readonly name?: string; readonly namespace?: string };
  };
  readonly outputs?: Data;
}

export interface StackState {
  /** `time` is when the state was written. */
  readonly manifest?: { readonly time?: string };
  readonly resources: readonly SavedResource[];
  /** What an update had started and not finished when the state was written. */
  readonly pending_operations: readonly { readonly resource: SavedResource }[];
}

/**
 * @param stack As Pulumi takes it.
 * @throws CannotRun if Pulumi cannot be run, is not logged in or has no such stack.
 */
export async function exportState(
  target: Pick<StackTarget, "projectDir" | "stack">,
  stack = target.stack,
  { showSecrets = false } = {},
): Promise<StackState> {
  const flags = [`--stack=${stack}`, ...(showSecrets ? ["--show-secrets"] : [])];
  const exported = await pulumi(target.projectDir, "stack", "export", ...flags);
  const { deployment } = JSON.parse(exported) as { deployment?: Partial<StackState> };
  return {
    manifest: deployment?.manifest,
    resources: deployment?.resources ?? [],
    pending_operations: deployment?.pending_operations ?? [],
  };
}
