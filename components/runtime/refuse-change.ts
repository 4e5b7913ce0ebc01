/** How a hook refuses a step. */
import * as pulumi from "@pulumi/pulumi";
import { failProgram, Refusal } from "./arguments";
import { refusedRun } from "./refused-run";

/** One error for all, which the SDK reports once. */
export const refused = new Refusal(refusedRun);

/**
 * Failing the hook stops whatever depends on its resource. The engine would still delete what the same edit removed,
 * so the program fails too.
 */
export function refuseChange(reason: string): never {
  failProgram(refused);
  throw new Refusal(reason);
}

/** The same, but a preview fails only at its end, and so lists the refusals of all tenants. */
export async function refuseAndPreviewOn(reason: string, resource: pulumi.Resource): Promise<void> {
  if (!pulumi.runtime.isDryRun()) refuseChange(reason);
  await refuseStep(reason, resource);
}

/** Stops only what depends on the hook's resource. A preview goes on, and fails at its end. */
export async function refuseStep(reason: string, resource?: pulumi.Resource): Promise<void> {
  if (!pulumi.runtime.isDryRun()) throw new Refusal(reason);
  failProgram(refused);
  await pulumi.log.error(reason, resource);
}
