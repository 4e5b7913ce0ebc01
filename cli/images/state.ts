/** What a stack's state says about the objects that Pulumi leaves in the cluster when it lets go of them. */
import { spawnSync } from "node:child_process";
import type { Reference } from "../../components/live/objects";
import { dig, digList, digText } from "../../components/base/values/data";
import type { StackTarget } from "../../operations/pulumi/target";

/** It decrypts nothing. Undefined if Pulumi cannot be run, or is not logged in. */
export function exportedState({ projectDir, stack }: Pick<StackTarget, "projectDir" | "stack">): unknown {
  const args = ["stack", "export", "--stack", stack, "--non-interactive"];
  const { status, stdout } = spawnSync("pulumi", args, { cwd: projectDir, encoding: "utf8", maxBuffer: 2 ** 29 });
  try {
    return status === 0 ? dig(JSON.parse(stdout), "deployment") : undefined;
  } catch {
    return undefined;
  }
}

/** `unknown` is a state that was saved before the object was written, and so may lag behind a running update. */
export type Standing = "held" | "released" | "unknown";

export function holds(state: unknown, object: Reference): boolean {
  const resources = [
    ...digList(state, "resources"),
    ...digList(state, "pending_operations").map((operation) => dig(operation, "resource")),
  ];
  return resources.some(
    (resource) =>
      digText(resource, "inputs", "kind") === object.kind &&
      digText(resource, "inputs", "metadata", "namespace") === object.namespace &&
      digText(resource, "inputs", "metadata", "name") === object.name,
  );
}

/** @param written When Pulumi last came to the object, in milliseconds. */
export function standingIn(state: unknown, object: Reference, written: number): Standing {
  if (holds(state, object)) return "held";
  return Date.parse(digText(state, "manifest", "time") ?? "") > written ? "released" : "unknown";
}
