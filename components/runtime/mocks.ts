/** The calls to the engine that behave differently under mocks. */
import { AsyncResource } from "node:async_hooks";
import * as pulumi from "@pulumi/pulumi";
import type { LiveCluster } from "../live/cluster";
import { perRun } from "./per-run";
import { internalsOf, isMocked } from "./sdk";

interface Replacements {
  /** Read in place of the cluster of every provider. */
  live?: LiveCluster;
  /** Takes the warnings, in place of the engine's log. */
  warn?: (message: string) => void;
  /** Takes the error that fails the program, in place of the handler that the `pulumi` command installs. */
  fail?: (error: Error) => void;
}

/** What `pulumi-talos-fleet/testing`, or the plugin, has replaced in this run. */
export const replacements = perRun<Replacements>(() => ({}));

/** Under `setMocks` alone, a hook never registers, and a read would go to the developer's own cluster. */
export const hasBareMocks = (): boolean => isMocked() && !replacements().live;

export const bareMocksProblem =
  "pulumi.runtime.setMocks alone cannot run this, because it has no resource hooks and no management cluster to " +
  'read. Run the program with runWithMocks from "pulumi-talos-fleet/testing" (docs/guides/library.md).';

export function warn(message: string, resource?: pulumi.Resource): void {
  const replaced = replacements().warn;
  if (replaced) replaced(message);
  else void pulumi.log.warn(message, resource);
}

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
