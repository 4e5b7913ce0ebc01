/** Which of a fleet's stacks the backend has, and when each was last written, without a process for each. */
import { copyFileSync, existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { sha256 } from "../../components/base/values/canonical";
import { parseStackName } from "../../components/model/shards/assignment";
import { CannotRun } from "../common/outcome";
import { pulumi } from "../pulumi/commands";
import { stacksFolder } from "../pulumi/empty-attrs";
import { exportState } from "../pulumi/state";
import { shortName, type StackTarget } from "../pulumi/target";

/** Tells one write of a state from another, without reading it. */
export interface StateVersion {
  /** Differs after any write. It is absent while an update runs. */
  readonly mark?: string;
  /** In milliseconds since 1970. */
  readonly written: number;
}

/** By the stack's name without organisation or project. */
export type States = ReadonlyMap<string, StateVersion>;

/** `pulumi stack ls` parses every state in full, which for local files is most of the time of a small plan. */
export function statesInFolder(
  url: string,
  { projectDir, project }: Pick<StackTarget, "projectDir" | "project">,
): States {
  const stacks = stacksFolder(url, projectDir);
  const folder = stacks === undefined ? "" : join(stacks, project);
  const states = new Map<string, StateVersion>();
  for (const file of existsSync(folder) ? readdirSync(folder) : []) {
    const stack = /^(.*)\.json(\.gz|\.zst)?$/.exec(file)?.[1];
    const stat = stack && statSync(join(folder, file), { bigint: true, throwIfNoEntry: false });
    // As for Pulumi, the newest of a stack's encodings counts.
    if (!stat || Number(stat.mtimeMs) < (states.get(stack)?.written ?? 0)) continue;
    states.set(stack, { mark: `${stat.mtimeNs} ${stat.size}`, written: Number(stat.mtimeMs) });
  }
  return states;
}

interface Listed {
  readonly name: string;
  readonly lastUpdate?: string;
  readonly updateInProgress?: boolean;
  readonly resourceCount?: number;
}

/** A name has no organisation in front if that is the default one. */
export function statesInListing(listing: readonly Listed[], organisation: string | undefined): States {
  const own = listing.filter(({ name }) => !name.includes("/") || name.split("/")[0] === organisation);
  return new Map(
    own.map(({ name, lastUpdate, updateInProgress, resourceCount }) => [
      shortName(name),
      {
        mark: updateInProgress || !lastUpdate ? undefined : `${lastUpdate} ${resourceCount}`,
        written: Date.parse(lastUpdate ?? ""),
      },
    ]),
  );
}

export async function readStates(target: StackTarget): Promise<States> {
  const root = shortName(target.stack);
  const own = (states: States) => new Map([...states].filter(([stack]) => parseStackName(stack).root === root));
  const ask = async <T>(...args: string[]) => JSON.parse(await pulumi(target.projectDir, ...args, "--json")) as T;
  const backend = process.env.PULUMI_BACKEND_URL || (await ask<{ url?: string }>("whoami")).url;
  const local = statesInFolder(backend ?? "", target);
  if (local.has(root)) return own(local);
  const organisation = target.stack.includes("/") ? target.stack.split("/")[0] : undefined;
  const listing = await ask<Listed[]>("stack", "ls", ...(organisation ? [`--organization=${organisation}`] : []));
  const listed = own(statesInListing(listing, organisation));
  const only = listed.size === 1 ? listed.get(root) : undefined;
  return only?.mark ? listed.set(root, await byContent(target, only)) : listed;
}

/** A listing does not show an edit by `pulumi state`. The state of a fleet's only stack is worth reading in full. */
async function byContent(target: StackTarget, listed: StateVersion): Promise<StateVersion> {
  try {
    const state = await exportState(target);
    const written = Math.max(listed.written, Date.parse(state.manifest?.time ?? "") || 0);
    return { mark: sha256(JSON.stringify(state)), written };
  } catch (error) {
    // Whatever needs the state will say what is wrong with it.
    if (error instanceof CannotRun) return { written: listed.written };
    throw error;
  }
}

/** With the organisation and project that the root was named with. */
export const qualified = (target: StackTarget, stack: string): string =>
  target.stack.replace(/(?<![^/])[^/]*$/, () => stack);

/** Gives the shard the root's secrets provider and key, and leaves no config file of its own behind. */
export async function createShard(target: StackTarget, stack: string): Promise<void> {
  const provider = target.secretsProvider;
  const file = join(dirname(target.configFile), `Pulumi.${stack}.yaml`);
  copyFileSync(target.configFile, file);
  try {
    const flags = ["--no-select", ...(provider ? [`--secrets-provider=${provider}`] : [])];
    await pulumi(target.projectDir, "stack", "init", qualified(target, stack), ...flags);
  } catch (error) {
    // Another pull request's plan may have been quicker.
    if (!(await readStates(target)).has(stack)) throw error;
  } finally {
    rmSync(file, { force: true });
  }
}
