/** What each minor of the API server, the controller manager and the scheduler takes. */
import { minorOf, minorsAhead } from "../../../base/values/version";
import { surveyed } from "./generated";
import * as companions from "./generated-companions";

const flagKinds = ["switch", "integer", "number", "duration", "other"] as const;

export type FlagKind = (typeof flagKinds)[number];

export interface Abilities {
  readonly minor: string;
  /** By name, without the hyphens before it. */
  readonly flags: ReadonlyMap<string, FlagKind>;
  readonly gates: ReadonlyMap<string, { readonly isOn: boolean; readonly isLocked: boolean }>;
  /** A gate, and one that must be on whenever it is. */
  readonly needs: readonly (readonly [string, string])[];
  readonly admissionPlugins: ReadonlySet<string>;
}

const words = (text: string): string[] => text.match(/\S+/g) ?? [];

const flagsIn = (lists: Record<`${FlagKind}Flags`, string>) =>
  new Map(flagKinds.flatMap((kind) => words(lists[`${kind}Flags`]).map((name) => [name, kind] as const)));

function abilities([minor, lists]: [string, (typeof surveyed)[keyof typeof surveyed]]): Abilities {
  const gates = (names: string, isOn: boolean, isLocked: boolean) =>
    words(names).map((name) => [name, { isOn, isLocked }] as const);
  return {
    minor,
    flags: flagsIn(lists),
    gates: new Map([
      ...gates(lists.gatesOn, true, false),
      ...gates(lists.gatesOff, false, false),
      ...gates(lists.gatesLockedOn, true, true),
      ...gates(lists.gatesLockedOff, false, true),
    ]),
    needs: words(lists.gateNeeds).map((pair) => pair.split(">") as [string, string]),
    admissionPlugins: new Set(words(lists.admissionPlugins)),
  };
}

/** Oldest first. */
const table = Object.entries(surveyed).map(abilities);

export const abilitiesOf = (version: string): Abilities | undefined =>
  table.find(({ minor }) => minor === minorOf(version));

export type Companion = keyof typeof companions;

/** The flags that a program lists at this version, or at the newest minor that was asked if this one was not. */
export function companionFlagsOf(companion: Companion, version: string): Pick<Abilities, "minor" | "flags"> {
  const asked = Object.entries(companions[companion]);
  const [minor, lists] = asked.find(([each]) => each === minorOf(version)) ?? asked.at(-1)!;
  return { minor, flags: flagsIn(lists) };
}

/** When a name that this minor lacks came or went, as the end of a sentence. Undefined if no minor has it. */
export function lifetime(
  of: Abilities,
  list: "flags" | "gates" | "admissionPlugins",
  name: string,
): string | undefined {
  const having = table.filter((each) => each[list].has(name)).map(({ minor }) => minor);
  const last = having.findLast((minor) => minorsAhead(of.minor, minor) > 0);
  return last ? `${last} was the last to have it` : having[0] && `it comes with ${having[0]}`;
}
