/** Finds the entries of `--feature-gates` on which the API server would exit. */
import { type Report, show } from "../../../base/checks/problems";
import { unknownName } from "./names";
import { emulatedMinor, type GateEntry, parseGates, valueOf } from "./syntax";
import type { Abilities } from "./table";

/** The gates as a list of flags leaves them. */
export class Gates {
  private readonly entries: readonly GateEntry[];
  private readonly settings: ReadonlyMap<string, boolean | undefined>;
  /** Defaults and locks are then not those of the table. */
  private readonly isEmulating: boolean;

  constructor(
    args: readonly string[],
    private readonly abilities: Abilities,
  ) {
    this.entries = parseGates(valueOf(args, "feature-gates"));
    this.settings = new Map(this.entries.map(({ name, isOn }) => [name, isOn]));
    const emulated = emulatedMinor(args) ?? abilities.minor;
    this.isEmulating = emulated !== abilities.minor || valueOf(args, "min-compatibility-version") !== undefined;
  }

  /** Undefined if that is not certain. */
  isOn(name: string): boolean | undefined {
    if (this.settings.has(name)) return this.settings.get(name);
    const isSwept = this.settings.has("AllAlpha") || this.settings.has("AllBeta");
    return this.isEmulating || isSwept ? undefined : this.abilities.gates.get(name)?.isOn;
  }

  private problemOf({ text, component, name, isOn }: GateEntry): string | undefined {
    const { minor, gates, needs } = this.abilities;
    if (component !== undefined && component !== "kube") {
      return `${show(text)} is for the component ${show(component)}, on which the API server exits. Write Name=true.`;
    }
    if (isOn === undefined)
      return `${show(text)} cannot be read, so the API server exits. Write Name=true or Name=false.`;
    const gate = gates.get(name);
    if (!gate) return unknownName(this.abilities, "gates", name);
    if (this.isEmulating || isOn !== this.settings.get(name)) return undefined;
    if (gate.isLocked && isOn !== gate.isOn) {
      return `${name} is locked to ${gate.isOn} in Kubernetes ${minor}, so the API server exits. Remove it.`;
    }
    // Where both gates are written, the one that is on takes the blame.
    const others = needs.flatMap(([dependent, needed]) => {
      if (isOn) return dependent === name && this.isOn(needed) === false ? [needed] : [];
      return needed === name && !this.settings.has(dependent) && this.isOn(dependent) ? [dependent] : [];
    });
    if (others.length === 0) return undefined;
    const relation = `${isOn ? "needs" : "is needed by"} ${others.join(" and ")}`;
    const remedy = `Set ${others.map((other) => `${other}=${isOn}`).join(",")} too, or remove it`;
    return `${name} ${relation} in Kubernetes ${minor}, so the API server exits. ${remedy}.`;
  }

  check(report: Report): void {
    const { minor } = this.abilities;
    const components = new Set(this.entries.map(({ component }) => component));
    if (components.has("kube") && components.has(undefined)) {
      const message = "Only some gates have kube: before them, on which the API server exits. Remove it from each.";
      report.hazard("feature-gate", message, { minor });
    }
    for (const { entry, problem } of this.problems())
      report.hazard("feature-gate", problem, { gate: entry.name, value: entry.isOn ?? null, minor });
  }

  /** The first twenty. Finding the nearest name is slow, and nobody reads more findings about one flag. */
  problems(): { entry: GateEntry; problem: string }[] {
    const found = [];
    for (const entry of this.entries) {
      const problem = this.problemOf(entry);
      if (problem && found.push({ entry, problem }) === 20) break;
    }
    return found;
  }
}
