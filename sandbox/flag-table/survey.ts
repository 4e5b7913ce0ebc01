/** Asks one kube-apiserver which flags and feature gates it takes. */
import { execFileSync, spawnSync } from "node:child_process";
import { withApiServer } from "./server";

export const flagKinds = ["switch", "integer", "number", "duration", "other"] as const;

export type FlagKind = (typeof flagKinds)[number];

export interface Gate {
  readonly isOn: boolean;
  readonly isLocked: boolean;
}

export interface Survey {
  readonly flags: ReadonlyMap<string, FlagKind>;
  readonly gates: ReadonlyMap<string, Gate>;
  /** A gate, and one that must be on whenever it is. */
  readonly needs: readonly (readonly [string, string])[];
  readonly admissionPlugins: ReadonlySet<string>;
}

/** Why the program refuses these flags, if it does. `--version` ends it once they are read and its gates are set. */
function refusal(program: string, ...args: string[]): string | undefined {
  const { status, stderr, error } = spawnSync(program, ["--version", ...args], { encoding: "utf8" });
  if (error) throw error;
  return status === 0 ? undefined : stderr;
}

export const help = (program: string): string => execFileSync(program, ["--help"], { encoding: "utf8" });

/** The flags that `--help` shows. It leaves out the deprecated ones. */
export const listedFlags = (program: string): string[] =>
  [...help(program).matchAll(/^(?: {6}| {2}-\w, )--([a-z][a-z0-9-]*)/gm)].map(([, name]) => name!);

/** What a refusal of the value `?` says for each kind of flag. */
const parsers: [RegExp, FlagKind][] = [
  [/ParseBool/, "switch"],
  [/Parse(Int|Uint)/, "integer"],
  [/ParseFloat/, "number"],
  [/time: invalid duration/, "duration"],
];

function flagsOf(program: string, candidates: readonly string[]): Map<string, FlagKind> {
  const flags = new Map<string, FlagKind>();
  for (const name of candidates) {
    const answer = refusal(program, `--${name}=?`) ?? "";
    if (answer.includes("unknown flag")) continue;
    flags.set(name, parsers.find(([pattern]) => pattern.test(answer))?.[1] ?? "other");
  }
  return flags;
}

function admissionPluginsOf(program: string): Set<string> {
  const [, names] = /--enable-admission-plugins .*list of admission plugins: ([\w, ]+)\./.exec(help(program)) ?? [];
  if (!names) throw new Error(`${program} --help does not list its admission plugins.`);
  return new Set(names.split(", "));
}

/** Each gate, and whether it is on by default. `--help` leaves out the stable ones, so this reads a running server. */
async function defaultGates(program: string, etcd: string): Promise<Map<string, boolean>> {
  const programs = { etcd, "kube-apiserver": program };
  const metrics = await withApiServer(programs, {}, ({ admin }) => admin.call<string>("GET", "/metrics"));
  const gates = metrics.matchAll(/^kubernetes_feature_enabled\{name="(\w+)".* ([01])$/gm);
  return new Map([...gates].map(([, name, value]) => [name!, value === "1"]));
}

/** Turns each gate away from its default, alone. */
async function gatesOf(program: string, etcd: string): Promise<Pick<Survey, "gates" | "needs">> {
  const gates = new Map<string, Gate>();
  const needs: [string, string][] = [];
  for (const [name, isOn] of await defaultGates(program, etcd)) {
    const answer = refusal(program, `--feature-gates=${name}=${!isOn}`) ?? "";
    const unmet = [...answer.matchAll(/(\w+) is enabled, but depends on features that are disabled: \[([\w ]+)\]/g)];
    for (const [, gate, others] of unmet) for (const other of others!.split(" ")) needs.push([gate!, other]);
    const isLocked = answer.includes("is locked");
    if (answer && !isLocked && unmet.length === 0)
      throw new Error(`This answer about ${name} is not understood:\n${answer}`);
    gates.set(name, { isOn, isLocked });
  }
  return { gates, needs };
}

/** @param candidates The names that may be flags of it. */
export async function survey(program: string, etcd: string, candidates: readonly string[]): Promise<Survey> {
  const flags = flagsOf(program, candidates);
  return { flags, ...(await gatesOf(program, etcd)), admissionPlugins: admissionPluginsOf(program) };
}
