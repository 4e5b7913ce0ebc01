/** Merges classes into a component's arguments, by the rules of fleet files. */
import { asProblem, type Problem, type Remark, show } from "../base/checks/problems";
import { checkShape } from "../base/checks/shape";
import { type Data, dig } from "../base/values/data";
import { Blame } from "../model/fleet/blame";
import { Classes } from "../model/fleet/classes";
import { fleetTenantSchema } from "../model/fleet/schema";
import { inside, type Section, section } from "../model/fleet/section";
import type { Checker } from "../runtime/arguments";
import type { InheritanceArgs } from "./args/classes";
import type { PlatformArgs } from "./args/generated";

export interface Inheriting {
  /** The component's own keys over those of its class. */
  readonly keys: Data;
  /** The platform, with what the class overrides. */
  readonly platform: PlatformArgs | undefined;
  /** Names the argument that gave the value, which may be in `classes`. */
  readonly locate: (finding: Remark) => Problem;
}

type Arguments = InheritanceArgs & { readonly platform?: PlatformArgs };

/** Arguments are read as a document that has no file. */
function asSection(value: unknown, prefixLength = 0): Section {
  const document = { file: "", index: 0, value, lineOf: () => 0 };
  return section(value, (path) => ({ document, path: path.slice(prefixLength) }));
}

const unplaced = ({ severity, rule, path, message }: Problem): Problem => ({ severity, rule, path, message });

/** @throws InvalidInput if a class is at fault by itself, or is missing. */
function merge(checker: Checker, entry: Section, { classes, platform }: Arguments) {
  const problems: Problem[] = [];
  const root = asSection({});
  const known = new Classes(
    [inside(root, "classes", classes)],
    platform && inside(root, "platform", platform),
    problems,
  );
  const merged = known.apply(entry);
  const blame = new Blame(known, (value, report) => checkShape(fleetTenantSchema, value, report));
  checker.refuse([...problems, ...blame.ofClasses()].map(unplaced));
  return merged;
}

/** @param takes Which of a class's keys concern the component. Its own arguments all do. */
export function inheritTenant(
  checker: Checker,
  { classes, platform, ...own }: Arguments,
  takes: (key: string) => boolean = () => true,
): Inheriting {
  if (!classes && own.class === undefined && !platform?.defaultClass) return { keys: own, platform, locate: asProblem };
  const merged = merge(checker, asSection(own), { classes, platform });
  const { platform: overrides, ...all } = merged.value as Data;
  const given = Object.entries(overrides ?? {}).filter(([, value]) => value !== undefined && value !== null);
  // Under `platform` a class has only what it overrides, and the argument has the rest.
  const isPlatforms = ({ path }: Remark) => path[0] === "platform" && !given.some(([key]) => key === path[1]);
  return {
    keys: Object.fromEntries(Object.entries(all).filter(([key]) => key in own || takes(key))),
    platform: { ...platform, ...Object.fromEntries(given) },
    locate: (finding) => (isPlatforms(finding) ? asProblem(finding) : unplaced(merged.locate(finding))),
  };
}

/** A pool inherits from its class's pool of the same name. The class's other keys are its control plane's to take. */
export function inheritPool(
  checker: Checker,
  { class: chosen, classes, name, ...own }: InheritanceArgs & { readonly name: string },
): Omit<Inheriting, "platform"> {
  if (!chosen) return { keys: { name, ...own }, locate: asProblem };
  const at = ["nodeGroups", name];
  const alone = merge(checker, asSection({ class: chosen }), { classes });
  if (dig(alone.value, ...at) === undefined) {
    const message = `Class ${show(chosen)} has no pool ${show(name)}. Give the name of one of its pools, or no class.`;
    checker.refuse([{ severity: "error", rule: "unknown-class", path: "name", message }]);
  }
  const merged = merge(checker, asSection({ class: chosen, nodeGroups: { [name]: own } }, at.length), { classes });
  return {
    keys: { name, ...(dig(merged.value, ...at) as Data) },
    locate: (finding) => unplaced(merged.locate({ ...finding, path: [...at, ...finding.path] })),
  };
}
