/** How a hook refuses a change to something that exists. */
import * as pulumi from "@pulumi/pulumi";
import { failProgram, Refusal } from "./arguments";

/** One error for all, which the SDK reports once. */
const refused = new Refusal("A change was refused, so this run deletes nothing.");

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
  failProgram(refused);
  await pulumi.log.error(reason, resource);
}
