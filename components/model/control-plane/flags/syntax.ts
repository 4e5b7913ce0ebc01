/** Reads flags as the API server does. */

export interface Flag {
  /** Without the hyphens before it. */
  readonly name: string;
  /** Undefined if there is no `=`. */
  readonly value?: string;
}

export function parseFlag(arg: string): Flag {
  const at = arg.indexOf("=");
  return at < 0 ? { name: arg.slice(2) } : { name: arg.slice(2, at), value: arg.slice(at + 1) };
}

/** The value of a flag, if it is given. Of two, Kamaji keeps the last. */
export const valueOf = (args: readonly string[], name: string): string | undefined =>
  args.map(parseFlag).findLast((flag) => flag.name === name)?.value;

/** As Go's `strconv.ParseBool`. */
export const parseSwitch = (text: string): boolean | undefined =>
  /^(1|t|T|true|True|TRUE)$/.test(text) ? true : /^(0|f|F|false|False|FALSE)$/.test(text) ? false : undefined;

export interface GateEntry {
  readonly text: string;
  /** What stands before a colon. The API server knows only `kube`, which is also what none means. */
  readonly component?: string;
  readonly name: string;
  /** Undefined if it cannot be read. */
  readonly isOn?: boolean;
}

export function parseGates(value = ""): GateEntry[] {
  const texts = value.split(",").filter((text) => text.trim() !== "");
  return texts.map((text) => {
    const colon = text.indexOf(":");
    const [name, ...rest] = text.slice(colon + 1).split("=");
    const component = colon < 0 ? undefined : text.slice(0, colon).trim() || undefined;
    return { text, component, name: name!.trim(), isOn: parseSwitch(rest.join("=").trim()) };
  });
}

/** What the entries set a gate to. The last one wins. */
export const settingOf = (entries: readonly GateEntry[], gate: string): boolean | undefined =>
  entries.findLast(({ name }) => name === gate)?.isOn;

/** The older minor that the API server is told to behave as, if any. */
export function emulatedMinor(args: readonly string[]): string | undefined {
  const [, minor] = /(?:^|,) ?(?:kube=)?v?(1\.\d{1,4})/.exec(valueOf(args, "emulated-version") ?? "") ?? [];
  return minor && `v${minor}`;
}
