/** What a stack's state says about the objects that Pulumi leaves in the cluster when it lets go of them. */
import type { Reference } from "../../components/live/objects";
import type { StackState } from "../pulumi/state";

/** `unknown` is a state that was saved before the object was written, and so may lag behind a running update. */
export type Standing = "held" | "released" | "unknown";

export function holds({ resources, pending_operations: pending }: StackState, object: Reference): boolean {
  return [...resources, ...pending.map(({ resource }) => resource)].some(
    ({ inputs }) =>
      inputs?.kind === object.kind &&
      inputs.metadata?.namespace === object.namespace &&
      inputs.metadata?.name === object.name,
  );
}

/** @param written When Pulumi last made, changed or took up the object, in milliseconds. */
export function standingIn(state: StackState, object: Reference, written: number): Standing {
  if (holds(state, object)) return "held";
  return Date.parse(state.manifest?.time ?? "") > written ? "released" : "unknown";
}
