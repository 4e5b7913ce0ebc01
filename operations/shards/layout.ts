/** The stacks that a fleet runs as: those that its files need, and those that the backend still has. */
import { existsSync } from "node:fs";
import { nearest } from "../../components/base/checks/nearest";
import { type Problem, show } from "../../components/base/checks/problems";
import { readSources, type SourceFile } from "../../components/model/fleet/files";
import { type Fleet, parseFleet } from "../../components/model/fleet/load";
import { type Assignment, assignmentOf, sliceVariable, sourcesOf } from "../../components/model/fleet/part";
import { stackName } from "../../components/model/shards/assignment";
import { byName, groupBy } from "../common/lists";
import { CannotRun } from "../common/outcome";
import type { EngineRequest } from "../pulumi/engine";
import { shortName, type StackTarget } from "../pulumi/target";
import { createShard, qualified, readStates, type States, type StateVersion } from "./backend";

export interface Member {
  /** Without organisation or project. */
  readonly stack: string;
  readonly isRoot: boolean;
  /** The fleet with only this stack's tenants. */
  readonly part: Fleet;
  /** Absent if the stack does not exist yet. */
  readonly state?: StateVersion;
}

export interface Layout {
  readonly target: StackTarget;
  readonly fleet: Fleet;
  readonly sources: readonly SourceFile[];
  readonly assignment: Assignment;
  /** The root, and then the shards in order of name. */
  readonly members: readonly [Member, ...Member[]];
}

export const isSharded = ({ members }: Layout): boolean => members.length > 1;

export function membersOf(fleet: Fleet, root: string, states: States): Layout["members"] {
  const groups = groupBy(fleet.tenants, ({ tenant }) => stackName(root, tenant.shard));
  const member = (stack: string) => ({
    stack,
    isRoot: stack === root,
    part: { ...fleet, tenants: groups.get(stack) ?? [] },
    state: states.get(stack),
  });
  const shards = [...new Set([...groups.keys(), ...states.keys()])].filter((stack) => stack !== root);
  return [member(root), ...shards.sort(byName).map(member)];
}

export async function layoutOf(target: StackTarget, fleet: Fleet, sources: readonly SourceFile[]): Promise<Layout> {
  const root = shortName(target.stack);
  const states = await readStates(target);
  if (!states.has(root))
    throw new CannotRun(`The backend has no stack named ${target.stack}. Run: pulumi stack init ${target.stack}`);
  return { target, fleet, sources, assignment: assignmentOf(fleet, root), members: membersOf(fleet, root, states) };
}

/** There is no layout if the files have an error, nor for a program that has no fleet files. */
export async function readLayout(target: StackTarget): Promise<{ layout?: Layout; problems: Problem[] }> {
  if (!existsSync(target.fleetPath)) return { problems: [] };
  const unread: Problem[] = [];
  const sources = readSources(target.fleetPath, unread);
  const { fleet, problems } = parseFleet(sources, unread);
  return { layout: fleet && (await layoutOf(target, fleet, fleet.sources)), problems };
}

/** @throws CannotRun if a name is not that of a stack of the fleet. */
export function membersNamed({ members }: Layout, names: readonly string[]): Member[] {
  const known = members.map(({ stack }) => stack);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown === undefined) return members.filter(({ stack }) => names.includes(stack));
  throw new CannotRun(
    `--only: ${show(unknown)} is not a stack of this fleet. The nearest is ${nearest(unknown, known)}.`,
  );
}

/** Creates the stack if it is missing, and says how the engine is to run it. */
export async function openMember(layout: Layout, { stack, isRoot, part, state }: Member): Promise<EngineRequest> {
  const { target, sources, assignment } = layout;
  const request = { ...target.control, projectDir: target.projectDir, stack: qualified(target, stack) };
  if (!isSharded(layout)) return request;
  if (!state) await createShard(target, stack);
  const slice = () => JSON.stringify({ stack, sources: sourcesOf(part, sources), assignment });
  return { ...request, configFile: isRoot ? undefined : target.configFile, files: { [sliceVariable]: slice } };
}
