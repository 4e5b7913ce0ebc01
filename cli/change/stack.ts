/** Runs Pulumi on a few tenants of a stack, so that a command applies nobody else's pending edits. */
import { execFile } from "node:child_process";
import { hostname } from "node:os";
import { promisify } from "node:util";
import { dig, digList, digText } from "../../components/values/data";
import type { ClusterRef } from "../../components/values/manifest";
import { tenantId } from "../../components/values/names";
import { CannotRun } from "../outcome";
import { type EngineRequest, type EngineRun, previewStack, updateStack } from "../plan/engine";
import { resourceName, type Step, withoutCredentials } from "../plan/events";
import type { StackTarget } from "../target";
import { Refused } from "./draft";

export interface Selection {
  readonly tenants: readonly ClusterRef[];
  readonly catalog?: boolean;
}

async function pulumi({ projectDir, stack }: StackTarget, ...args: string[]): Promise<string> {
  const options = { cwd: projectDir, maxBuffer: Infinity };
  try {
    return (await promisify(execFile)("pulumi", [...args, `--stack=${stack}`, "--non-interactive"], options)).stdout;
  } catch (error) {
    const why = withoutCredentials(digText(error, "stderr")?.trim() || "Install Pulumi and put it on PATH.");
    throw new CannotRun(`pulumi ${args.join(" ")} failed for stack ${stack}. ${why}`);
  }
}

/** The output of each Stash in the stack, by name. Secret ones stay encrypted. */
export async function readStashes(target: StackTarget): Promise<ReadonlyMap<string, unknown>> {
  const resources = digList(JSON.parse(await pulumi(target, "stack", "export")), "deployment", "resources");
  const stashes = resources.filter((resource) => digText(resource, "type")?.endsWith(":Stash"));
  return new Map(stashes.map((stash) => [resourceName(digText(stash, "urn")!), dig(stash, "outputs", "output")]));
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ESRCH";
  }
}

/** Whether Pulumi's complaint lists only locks that processes of this machine took, and all of those have ended. */
export function locksAreStale(complaint: string): boolean {
  const count = Number(/locked by (\d+) lock/.exec(complaint)?.[1]);
  const holders = [...complaint.matchAll(/created by \S*@(\S+) \(pid (\d+)\)/g)];
  return holders.length === count && holders.every(([, host, pid]) => host === hostname() && !isRunning(Number(pid)));
}

async function run(target: StackTarget, selection: Selection, engine: (request: EngineRequest) => Promise<EngineRun>) {
  const targets = [
    ...selection.tenants.flatMap((tenant) => [`**:TenantCluster**::${tenantId(tenant)}`, `**:TenantCluster**::${tenantId(tenant)}/**`]),
    ...(selection.catalog ? ["**:GoldenImageCatalog**"] : []),
  ];
  const request = { projectDir: target.projectDir, stack: target.stack, targets };
  const { succeeded, steps, messages } = await engine(request).catch(async (error: unknown) => {
    if (!(error instanceof CannotRun && locksAreStale(error.message))) throw error;
    await pulumi(target, "cancel", "--yes");
    return engine(request);
  });
  if (succeeded) return steps.filter(({ op }) => op !== "same");
  const errors = messages.filter(({ severity }) => severity === "error");
  throw new Refused([
    ...errors.map(({ urn, text }) => (urn ? `${resourceName(urn)}: ${text}` : text)),
    "Pulumi did not finish. Mend the above and run this command again: it goes on from where it stopped.",
  ]);
}

/** The steps that would change something. */
export const preview = (target: StackTarget, selection: Selection): Promise<Step[]> => run(target, selection, previewStack);

export const apply = (target: StackTarget, selection: Selection): Promise<Step[]> => run(target, selection, updateStack);
