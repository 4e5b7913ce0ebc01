/** The calls to the engine that behave differently under mocks. */
import * as pulumi from "@pulumi/pulumi";
import type { LiveCluster } from "../live/cluster";
import { perRun } from "./per-run";
import { isMocked } from "./sdk";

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
