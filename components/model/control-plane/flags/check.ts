/** Finds the flags on which the API server would exit. */
import { type Report, show } from "../../../base/checks/problems";
import { minorOf, minorsAhead } from "../../../base/values/version";
import { Gates } from "./gates";
import { unknownName } from "./names";
import { emulatedMinor, type Flag, parseFlag, parseSwitch } from "./syntax";
import { type Abilities, abilitiesOf, type FlagKind } from "./table";

export const uidFlag = { name: "requestheader-uid-headers", header: "X-Remote-Uid", gate: "RemoteRequestHeaderUID" };

/** The flags that the API server refuses while a gate is off. */
const gatedFlags: ReadonlyMap<string, string> = new Map([
  [uidFlag.name, uidFlag.gate],
  ["authentication-config", "StructuredAuthenticationConfiguration"],
  ["authorization-config", "StructuredAuthorizationConfiguration"],
  ...["peer-ca-file", "peer-advertise-ip", "peer-advertise-port"].map(
    (name) => [name, "UnknownVersionInteroperabilityProxy"] as const,
  ),
]);

/** Whatever Go would read, and a little more. */
const readable: Record<Exclude<FlagKind, "other">, [(value: string) => boolean, string]> = {
  switch: [(value) => parseSwitch(value) !== undefined, "true or false"],
  integer: [(value) => /^[-+]?(\d[\d_]*|0[xob][\da-f_]+)$/i.test(value), "a whole number"],
  number: [(value) => /^[-+]?([\d._]+(e[-+]?\d+)?|0x.+|inf(inity)?|nan)$/i.test(value), "a number"],
  duration: [
    (value) => /^[-+]?(0|((\d+(\.\d*)?|\.\d+)([nuµμm]?s|m|h))+)$/.test(value),
    "a duration with its unit, like 90s or 24h",
  ],
};

const pluginFlags = ["enable-admission-plugins", "disable-admission-plugins", "admission-control"];

/** The flags that take only these words, as the API server's help lists them. */
const choices: ReadonlyMap<string, readonly string[]> = new Map([
  ["tls-min-version", ["VersionTLS10", "VersionTLS11", "VersionTLS12", "VersionTLS13"]],
  ["logging-format", ["text", "json"]],
  ["authorization-mode", ["AlwaysAllow", "AlwaysDeny", "ABAC", "Webhook", "RBAC", "Node"]],
]);

const apiServer = "the API server";

export function emptyProblem(
  { name, value }: Flag,
  kind: FlagKind | undefined,
  program = apiServer,
): string | undefined {
  if (value === "" && kind === "switch") {
    return `--${name} has an empty value, which is true or stops ${program}, by Kamaji's version. Write true or false.`;
  }
  const harm = `so it takes the next flag as its value, and ${program} fails or runs without that one`;
  if (value === "")
    return `Kamaji drops the = of --${name}, whose value is empty, ${harm}. Give a value, or remove it.`;
  if (value !== undefined || kind === undefined || kind === "switch") return undefined;
  return `--${name} is no switch, ${harm}. Write --${name}=value, or remove it.`;
}

export function unreadableValue({ name, value = "" }: Flag, kind: FlagKind, program = apiServer): string | undefined {
  if (kind === "other") return undefined;
  const [isReadable, expected] = readable[kind];
  if (value === "" || (value.length < 100 && isReadable(value))) return undefined;
  return `--${name} cannot read ${show(value)}, so ${program} exits. Give ${expected}.`;
}

/** An upgrade can leave the emulated minor too far behind. */
function emulationProblem({ name, value }: Flag, { minor }: Abilities): string | undefined {
  const emulated = name === "emulated-version" && emulatedMinor([`--${name}=${value}`]);
  if (!emulated) return undefined;
  const behind = minorsAhead(minor, emulated);
  if (behind >= 0 && behind <= 3 && !/\d\.\d+\.\d/.test(value!)) return undefined;
  const remedy = "Give this minor or one of the three before it, with no patch.";
  return `Kubernetes ${minor} cannot emulate ${show(value)}, so the API server exits. ${remedy}`;
}

function valueProblem(flag: Flag, kind: FlagKind, abilities: Abilities): string | undefined {
  if (kind !== "other") return unreadableValue(flag, kind);
  const { name, value = "" } = flag;
  const items = value.split(",").map((item) => item.replaceAll('"', ""));
  if (name === uidFlag.name && !items.some((item) => item.toLowerCase() === uidFlag.header.toLowerCase())) {
    return `--${name} lacks ${uidFlag.header}, so the API server exits. Add that header to it.`;
  }
  const words = choices.get(name);
  const odd = words && items.find((item) => !words.includes(item));
  if (words && odd !== undefined)
    return `--${name} does not know ${show(odd)}, so the API server exits. Use ${words.join(", ")}.`;
  const stranger = pluginFlags.includes(name) ? items.find((item) => !abilities.admissionPlugins.has(item)) : undefined;
  return stranger === undefined
    ? emulationProblem(flag, abilities)
    : unknownName(abilities, "admissionPlugins", stranger);
}

function gateProblem(name: string, gates: Gates, { minor }: Abilities): string | undefined {
  const gate = gatedFlags.get(name);
  if (!gate || gates.isOn(gate) !== false) return undefined;
  const fault = `--${name} needs the feature gate ${gate}, which is off here in Kubernetes ${minor}`;
  return `${fault}, so the API server exits. Put ${gate}=true in --feature-gates.`;
}

/** The gates that some of these flags need, each with such a flag. */
export const gatesNeededBy = (args: readonly string[]): { gate: string; flag: string }[] =>
  args
    .map(parseFlag)
    .flatMap(({ name }) => (gatedFlags.has(name) ? [{ gate: gatedFlags.get(name)!, flag: name }] : []));

function flagProblem(flag: Flag, gates: Gates, abilities: Abilities): string | undefined {
  if (["help", "version"].includes(flag.name)) return `--${flag.name} makes the API server print and exit. Remove it.`;
  const kind = abilities.flags.get(flag.name);
  if (!kind) return unknownName(abilities, "flags", flag.name);
  return emptyProblem(flag, kind) ?? valueProblem(flag, kind, abilities) ?? gateProblem(flag.name, gates, abilities);
}

/**
 * @param rendered The user's flags in their places, and then ours.
 * @param own How many are the user's. The report is at their list.
 */
export function checkFlags(rendered: readonly string[], own: number, version: string, report: Report): void {
  if (own === 0) return;
  const abilities = abilitiesOf(version);
  const gates = abilities && new Gates(rendered, abilities);
  const gatesAt = rendered.slice(0, own).findIndex((arg) => parseFlag(arg).name === "feature-gates");
  // The API server has fewer flags than this, so a longer list has enough findings.
  rendered.slice(0, 300).forEach((arg, i) => {
    const flag = parseFlag(arg);
    const problem = gates ? flagProblem(flag, gates, abilities) : emptyProblem(flag, undefined);
    // Only a gate that the user has turned off can be in the way of one of ours.
    const at = report.at(i < own ? i : Math.max(gatesAt, 0));
    at.hazard("apiserver-flag", problem, { flag: flag.name, value: flag.value ?? null, minor: minorOf(version) });
  });
  if (gatesAt >= 0) gates?.check(report.at(gatesAt));
}
