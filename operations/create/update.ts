/** Applies a plan that only creates, with one write of the state in place of two for each resource. */
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ClusterError } from "../../components/live/errors";
import { Intents } from "../../components/live/intents";
import { deployedVariable, intentVariable, type UnderIntent } from "../../components/model/fleet/creation";
import { sliceVariable } from "../../components/model/fleet/part";
import { CannotRun } from "../common/outcome";
import type { EngineRequest, EngineRun } from "../pulumi/engine";
import { exportState } from "../pulumi/state";
import { shortName, type StackTarget } from "../pulumi/target";
import { type Intent, tenantsOf } from "./intent";
import { findLeftovers } from "./leftovers";

type Engine = (request: EngineRequest) => Promise<EngineRun>;

export type Site = Pick<StackTarget, "project" | "projectDir" | "stack" | "live">;

export interface Shortcut {
  readonly site: Site;
  /** Returns why it could not. A killed update leaves the state's version, and so the stack's receipt, as it was. */
  readonly dropReceipt: () => Promise<string | undefined>;
}

/** Runs a preview, and gives the slice that its program deployed. Only the fleet program of this package says. */
export async function withDeployedSlice<Run extends EngineRun>(
  request: EngineRequest,
  preview: (request: EngineRequest) => Promise<Run>,
): Promise<{ run: Run; slice?: string }> {
  const folder = mkdtempSync(join(tmpdir(), "talos-fleet-slice-"));
  const file = join(folder, "slice.json");
  try {
    const run = await preview({ ...request, env: { ...request.env, [deployedVariable]: file } });
    return { run, slice: existsSync(file) ? readFileSync(file, "utf8") : undefined };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** The program then deploys the intent's files, whatever is on disk by now. */
export const underIntent = (request: EngineRequest, { slice }: Intent, mode: UnderIntent = {}): EngineRequest => ({
  ...request,
  env: { ...request.env, PULUMI_SKIP_CHECKPOINTS: "true" },
  files: { ...request.files, [sliceVariable]: () => slice, [intentVariable]: () => JSON.stringify(mode) },
});

export async function recordedIn(site: Site, stack: string): Promise<Set<string>> {
  return new Set((await exportState(site, stack)).resources.map(({ urn }) => urn));
}

/**
 * Records the intent, runs the update without checkpoints, and removes the intent once state holds all that was made.
 * If the intent cannot be recorded, the update writes its checkpoints.
 */
export async function createQuickly(
  { site, dropReceipt }: Shortcut,
  intent: Intent,
  request: EngineRequest,
  update: Engine,
): Promise<EngineRun> {
  const stack = shortName(request.stack);
  const intents = new Intents(site.live, site.project);
  const obstacle =
    (await dropReceipt()) ?? (await intents.write({ stack, tenants: tenantsOf(intent) }, JSON.stringify(intent)));
  if (obstacle) {
    request.onNote?.(`Stack ${stack} writes its state after every step, which is slower. ${obstacle}`);
    return update(request);
  }

  // An update that fails or is interrupted saves its state too, unless it is the engine that fails.
  const isSaved = async () =>
    (await findLeftovers(site.live, intent, await recordedIn(site, request.stack))).size === 0;
  const close = async (succeeded = false) => {
    try {
      if (succeeded || (await isSaved())) await intents.remove(stack);
    } catch (error) {
      if (!(error instanceof ClusterError || error instanceof CannotRun)) throw error;
      request.onNote?.(`warning: Only \`talos-fleet up\` can run stack ${stack} next. ${error.message}`);
    }
  };
  let run: EngineRun | undefined;
  try {
    return (run = await update(underIntent(request, intent)));
  } finally {
    await close(run?.succeeded);
  }
}
