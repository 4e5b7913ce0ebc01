/** Which of a fleet's stacks the backend has, and when each was last written, without a process for each. */
import { copyFileSync, existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { load } from "js-yaml";
import { parseStackName } from "../../components/model/shards/assignment";
import { digText } from "../../components/base/values/data";
import { shortName, type StackTarget } from "../pulumi/target";
import { pulumi } from "../pulumi/locks";

export interface StateStamp {
  /** Differs after any write. It is absent while an update runs. */
  readonly mark?: string;
  /** In milliseconds since 1970. */
  readonly written: number;
}

/** By the stack's name without organisation or project. */
export type States = ReadonlyMap<string, StateStamp>;

/** `pulumi stack ls` parses every state in full, which for local files is most of the time of a small plan. */
export function statesInFolder(
  url: string,
  { projectDir, project }: Pick<StackTarget, "projectDir" | "project">,
): States {
  const path = /^file:\/\/([^?]*)/.exec(url)?.[1]?.replace(/^~(?=\/|$)/, homedir());
  const folder = path === undefined ? "" : resolve(projectDir, path, ".pulumi", "stacks", project);
  const states = new Map<string, StateStamp>();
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

async function allStates(target: StackTarget): Promise<States> {
  const ask = async (...args: string[]): Promise<unknown> =>
    JSON.parse(await pulumi(target.projectDir, ...args, "--json"));
  const local = statesInFolder(process.env.PULUMI_BACKEND_URL || (digText(await ask("whoami"), "url") ?? ""), target);
  if (local.has(shortName(target.stack))) return local;
  const organisation = target.stack.includes("/") ? target.stack.split("/")[0] : undefined;
  const listing = await ask("stack", "ls", ...(organisation ? [`--organization=${organisation}`] : []));
  return statesInListing(listing as Listed[], organisation);
}

export async function readStates(target: StackTarget): Promise<States> {
  const root = shortName(target.stack);
  return new Map([...(await allStates(target))].filter(([stack]) => parseStackName(stack).root === root));
}

/** With the organisation and project that the root was named with. */
export const qualified = (target: StackTarget, stack: string): string => target.stack.replace(/[^/]*$/, () => stack);

export const secretsProviderOf = ({ configFile }: StackTarget): string | undefined =>
  digText(load(readFileSync(configFile, "utf8")), "secretsprovider");

/** Gives the shard the root's secrets provider and key, and leaves no config file of its own behind. */
export async function createShard(target: StackTarget, stack: string): Promise<void> {
  const provider = secretsProviderOf(target);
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
