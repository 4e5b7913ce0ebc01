import { AsyncResource } from "node:async_hooks";
import * as pulumi from "@pulumi/pulumi";
import { bareMocksProblem, hasBareMocks } from "./mocks";
import { internalsOf } from "./sdk";

/**
 * The SDK hands a hook an Output in place of each top-level field that has a secret anywhere in it, such as the `spec` of a
 * control plane with one secret flag. This gives the plain value, so a hook must not quote what it reads.
 */
async function inClear(inputs: Record<string, unknown> | undefined): Promise<Record<string, unknown> | undefined> {
  const opened = Object.entries(inputs ?? {}).map(
    async ([key, value]) =>
      [key, pulumi.Output.isInstance(value) ? await internalsOf(value).promise(true) : value] as const,
  );
  return inputs && Object.fromEntries(await Promise.all(opened));
}

/** Every hook is made here, so that a program under bare mocks fails at once and does not stall. */
export function resourceHook(
  name: string,
  callback: pulumi.ResourceHookFunction,
  options?: pulumi.ResourceHookOptions,
): pulumi.ResourceHook {
  if (hasBareMocks()) throw new Error(bareMocksProblem);
  const call: pulumi.ResourceHookFunction = async (args) =>
    callback({ ...args, oldInputs: await inClear(args.oldInputs), newInputs: await inClear(args.newInputs) });
  // In a plugin the SDK calls a hook outside the run, where a preview would look like an update of another stack.
  return new pulumi.ResourceHook(name, AsyncResource.bind(call), options);
}
