/** A fleet's classes: which one inherits from which, and what each gives a tenant. */
import { labelName } from "../../base/checks/fields";
import { meant } from "../../base/checks/nearest";
import { type Path, type Problem, show } from "../../base/checks/problems";
import { Spelt } from "../../base/checks/spelt";
import { type Data, dig, digList, isData } from "../../base/values/data";
import { type Allowance, limits } from "./limits";
import { addsUp, decidedPart, flavourKeys, isDrop, mergeOver, pathIn } from "./merge";
import { respelt } from "./respelt";
import { fleetTenantSchema } from "./schema";
import { inside, refusal, type Section, section, showWritten, textOf, writtenId } from "./section";

/** The depth counts a class and all that it inherits from. */
export const classLimits = { count: 1_000, depth: 16 } as const;

interface Lineage {
  /** Its class, that class's class, and so on. */
  readonly classes: readonly string[];
  /** A class on the way is missing or refused, so the value lacks keys that it is meant to have. */
  readonly isIncomplete: boolean;
}

/** A tenant or a class with all that it inherits. Its value has no `class` key, and no pool that is `false`. */
export type ClassedSection = Section & Lineage;

/** A problem in a class says which tenant met it. */
export function withLineage(merged: Section, { classes, isIncomplete }: Lineage): ClassedSection {
  const locate: Section["locate"] = (finding) => {
    const problem = merged.locate(finding);
    return merged.origin(finding.path).inherited ? { ...problem, tenant: writtenId(merged.value) } : problem;
  };
  return { ...merged, locate, classes, isIncomplete };
}

const identity = ["name", "namespace"];

function sizeOf(value: unknown, size: Allowance = { values: 0, characters: 0 }): Allowance {
  size.values++;
  if (typeof value === "string" || value instanceof Spelt) size.characters += textOf(value).length;
  else if (Array.isArray(value) || isData(value)) {
    for (const [key, inner] of Object.entries(value)) {
      size.characters += key.length;
      sizeOf(inner, size);
    }
  }
  return size;
}

/** What a `class` key leads to: a class, nothing, or a mistake that has been reported. */
type Parent = string | undefined | null;

export class Classes {
  readonly written = new Map<string, Section>();
  /** The classes that some tenant has, directly or through another. */
  readonly used = new Set<string>();
  /** Without one, these are the shared files of other fleets, and say nothing of where their classes run. */
  readonly hasPlatform: boolean;
  private readonly parents = new Map<string, Parent>();
  private readonly merged = new Map<string, ClassedSection>();
  private readonly sizes = new Map<string, Allowance>();
  private readonly defaultClass: Parent;

  /**
   * @param maps The value of each `classes` key.
   * @param left What the fleet may still hold. Whatever is inherited is taken from it, as if it were written out.
   */
  constructor(
    maps: readonly Section[],
    platform: Section | undefined,
    private readonly problems: Problem[],
    private readonly left: Allowance = { ...limits },
  ) {
    for (const map of maps) this.declare(map);
    for (const [name, own] of this.written) this.parents.set(name, isData(own.value) ? this.named(own, "class") : null);
    for (const name of this.written.keys()) this.cutCircle(name);
    for (const name of [...this.written.keys()].filter((each) => this.chain(each).length === classLimits.depth + 1)) {
      const message = `Classes inherit through more than ${classLimits.depth} levels here. Merge some of them.`;
      this.refuse(this.written.get(name)!, ["class"], "limit", message);
      this.parents.set(name, null);
    }
    this.hasPlatform = platform !== undefined;
    this.defaultClass = platform && this.named(platform, "defaultClass");
    for (const name of this.written.keys()) this.resolved(name);
  }

  private refuse(at: Section, path: Path, rule: string, message: string): void {
    this.problems.push(refusal(at, path, rule, message));
  }

  private declare(map: Section): void {
    if (map.value === null || map.value === undefined) return;
    if (!isData(map.value)) {
      return this.refuse(map, [], "type", `${showWritten(map.value)} is not a map. Write each class under its name.`);
    }
    for (const [name, value] of Object.entries(map.value)) {
      const own = respelt(inside(map, name, value ?? {}), fleetTenantSchema, this.problems);
      const first = this.written.get(name);
      if (this.written.size === classLimits.count) {
        return this.refuse(own, [], "limit", `The fleet has more than ${classLimits.count} classes. Use fewer.`);
      }
      if (first)
        this.refuse(
          own,
          [],
          "duplicate",
          `Class ${show(name)} is already declared at ${first.place()}. Remove or rename one.`,
        );
      else this.written.set(name, own);
      const badName = labelName(name);
      if (badName) this.refuse(own, [], "name", badName);
      if (!isData(own.value)) {
        this.refuse(own, [], "type", `${showWritten(value)} is not a map. Give the keys that its tenants share.`);
      }
      for (const key of identity.filter((each) => dig(value, each) !== undefined)) {
        this.refuse(own, [key], "unknown-key", `A class has no ${key}, as each tenant has its own. Remove it.`);
      }
    }
  }

  private named(holder: Section, key: "class" | "defaultClass"): Parent {
    const value = dig(holder.value, key) ?? "";
    const name = textOf(value);
    if (value === "") return undefined;
    if (this.written.has(name)) return name;
    if (name) {
      const near = meant(name, [...this.written.keys()]);
      const remedy = near ? `The nearest is ${show(near)}` : "Declare it under classes, or include the file that does";
      this.refuse(holder, [key], "unknown-class", `${show(name)} is not a class of this fleet. ${remedy}.`);
    } else if (key === "class") {
      this.refuse(
        holder,
        [key],
        "type",
        `${showWritten(value)} is not the name of a class. Name one, or write "" for none.`,
      );
    }
    return null;
  }

  /** A class and those that it inherits from, until they end or repeat. */
  private chain(start: Parent): string[] {
    const names = new Set<string>();
    for (let name = start; typeof name === "string" && !names.has(name); name = this.parents.get(name)) names.add(name);
    return [...names];
  }

  private cutCircle(name: string): void {
    const chain = this.chain(name);
    if (this.parents.get(chain.at(-1)!) !== name) return;
    const circle = (chain.length > classLimits.depth ? [...chain.slice(0, 3), "…"] : chain).concat(name).join(" → ");
    const message = `These classes inherit from each other in a circle: ${circle}. Remove one class key.`;
    this.refuse(this.written.get(name)!, ["class"], "class-circle", message);
    for (const member of chain) this.parents.set(member, null);
  }

  /** A class with all that it inherits. */
  resolved(name: string): ClassedSection {
    if (!this.merged.has(name)) {
      this.merged.set(name, this.over(this.parents.get(name), this.written.get(name)!, ["class", ...identity]));
    }
    return this.merged.get(name)!;
  }

  /** A tenant with all that it inherits. */
  apply(written: Section): ClassedSection {
    const given = dig(written.value, "class") ?? undefined;
    const parent = given === undefined ? this.defaultClass : this.named(written, "class");
    const tenant = respelt(written, fleetTenantSchema, this.problems, parent ? this.resolved(parent) : undefined);
    if (!isData(tenant.value) || (given === undefined && parent === undefined)) {
      return { ...tenant, classes: [], isIncomplete: false };
    }
    const merged = this.over(parent, tenant, ["class"]);
    for (const name of merged.classes) this.used.add(name);
    return withLineage(merged, merged);
  }

  /** Whether the fleet can hold one more copy of a class. */
  private affords(name: string, heir: Section): boolean {
    const { left } = this;
    if (left.values < 0 || left.characters < 0) return false;
    const size = this.sizes.get(name) ?? sizeOf(this.resolved(name).value);
    this.sizes.set(name, size);
    const exceeded = (["values", "characters"] as const).find((unit) => (left[unit] -= size[unit]) < 0);
    if (!exceeded) return true;
    const message = `With classes, the fleet expands to more than ${limits[exceeded]} ${exceeded}. Make ${show(name)} smaller, or split the fleet.`;
    this.refuse(heir, [], "limit", message);
    return false;
  }

  private over(parent: Parent, own: Section, omitted: readonly string[]): ClassedSection {
    const base = typeof parent === "string" && this.affords(parent, own) ? this.resolved(parent) : undefined;
    const isIncomplete = base?.isIncomplete ?? parent !== undefined;
    const classes = base ? [parent!, ...base.classes] : [];
    const keys = Object.entries(isData(own.value) ? own.value : {}).filter(([key]) => !omitted.includes(key));
    const inherited = (base?.value ?? {}) as Data;
    const value = mergeOver(inherited, Object.fromEntries(keys));
    if (!isIncomplete) this.checkDrops(own, inherited, value, !omitted.includes("name"));
    this.checkAliases(own, inherited, value);

    const origin: Section["origin"] = (path) => {
      const decided = decidedPart(value, path);
      const [index, ...within] = path.slice(decided.length);
      if (base && addsUp(decided) && typeof index === "number") {
        const count = digList(inherited, ...decided).length;
        if (index >= count) return own.origin([...decided, index - count, ...within]);
        const found = base.origin(path);
        return { ...found, inherited: { class: found.inherited?.class ?? parent!, override: own.origin(decided) } };
      }
      const from = (writer: Section) => {
        const written = pathIn(writer.value, decided);
        return written && writer.origin([...written, ...path.slice(decided.length)]);
      };
      const direct = decided.length === 0 ? own.origin(path) : from(own);
      if (direct) return direct;
      for (const name of classes) {
        const found = from(this.written.get(name)!);
        if (found) return { ...found, inherited: { class: name, override: own.origin(path) } };
      }
      return own.origin(path);
    };
    const files = [...new Set([...own.files, ...(base?.files ?? [])])];
    return { ...section(value, origin), files, classes, isIncomplete };
  }

  /** An alias is dropped whole, so one who pins only the version also changes the schematic, and the reverse. */
  private checkAliases(own: Section, inherited: Data, merged: Data): void {
    const pools = dig(own.value, "nodeGroups");
    const holders = [[], ...Object.keys(isData(pools) ? pools : {}).map((name) => ["nodeGroups", name])];
    for (const holder of holders) {
      const alias = textOf(dig(inherited, ...holder, "talos", "alias"));
      const talos = dig(merged, ...holder, "talos");
      if (!alias || dig(talos, "alias") !== undefined) continue;
      const [given, lost] = [true, false].map((is) => flavourKeys.find((key) => Boolean(dig(talos, key)) === is));
      if (!given || !lost) continue;
      const message = `This drops the inherited alias ${show(alias)}, and that image's ${lost} with it. Give ${lost} too, or name another alias.`;
      this.problems.push(
        own.locate({ severity: "warning", rule: "dropped-alias", path: [...holder, "talos", given], message }),
      );
    }
  }

  /** These only warn, so that taking a pool out of a class does not break those who had dropped it. */
  private checkDrops(own: Section, inherited: Data, merged: Data, isTenant: boolean): void {
    const pools = dig(own.value, "nodeGroups");
    const dropped = isData(pools) ? Object.keys(pools).filter((name) => isDrop(pools[name])) : [];
    if (dropped.length === 0) return;
    const warn = (path: Path, message: string) =>
      this.problems.push(own.locate({ severity: "warning", rule: "dropped-pool", path, message }));
    const offered = new Set(isData(inherited.nodeGroups) ? Object.keys(inherited.nodeGroups) : []);
    for (const [i, name] of dropped.filter((each) => !offered.has(each)).entries()) {
      // Finding the nearest name is slow among thousands.
      const near = i < 20 && meant(name, [...offered]);
      const remedy = near ? `Remove this, or write the nearest name, ${show(near)}` : "Remove this";
      warn(["nodeGroups", name], `false drops nothing, as no pool ${show(name)} is inherited. ${remedy}.`);
    }
    if (isTenant && Object.keys(merged.nodeGroups as Data).length === 0) {
      const message =
        "Every pool is dropped, so the tenant gets the default pool md0. For no workers, keep one pool with minReplicas: 0 and maxReplicas: 0.";
      warn(["nodeGroups"], message);
    }
  }
}
