import { setFlagsFromString } from "node:v8";
import type { Command } from "commander";
import { formatProblem } from "../../components/base/checks/problems";
import { type Manifest, toYaml } from "../../components/base/kubernetes/manifest";
import { type Fleet, loadFleet } from "../../components/model/fleet/load";
import { idOf } from "../../components/model/fleet/part";
import { renderEach } from "../../components/model/fleet/render";
import { bySelector, type Selecting } from "../../operations/common/selector";
import { matchTenants } from "../../operations/common/tenants";
import { collect, withSelector } from "../flags";
import { finish } from "../outcome";
import { print } from "../output";
import { problemsOutcome } from "./validate";

interface Options extends Selecting {
  readonly json?: boolean;
  readonly tenant?: readonly string[];
}

/** A choice of tenants leaves out the catalog. */
function chosen(fleet: Fleet, options: Options): Fleet {
  if (!options.tenant && options.selector === undefined) return fleet;
  const ids = fleet.tenants.map(idOf);
  const wanted = new Set(options.tenant?.flatMap((given) => matchTenants(ids, given)) ?? ids);
  const named = fleet.tenants.filter((entry) => wanted.has(idOf(entry)));
  const tenants = bySelector(named, options, ({ tenant }) => tenant.controlPlane.cluster.labels);
  return { ...fleet, catalog: undefined, tenants };
}

function* asYaml(objects: Iterable<Manifest>): Generator<string> {
  let before = "";
  for (const object of objects) {
    yield before + toYaml(object);
    before = "---\n";
  }
}

function* asJson(objects: Iterable<Manifest>): Generator<string> {
  let before = "[";
  for (const object of objects) {
    // In a list of its own, an object is indented as in the whole.
    yield before + JSON.stringify([object], null, 2).slice("[".length, -"\n]".length);
    before = ",";
  }
  yield before === "[" ? "[]\n" : "\n]\n";
}

export function register(program: Command): void {
  withSelector(program.command("render"))
    .description("print the objects that a first `up` would create, with placeholders for secrets")
    .argument("<path>", "a fleet file, or a folder of them")
    .option(
      "--tenant <tenant>",
      "print only this tenant's objects; give its name or namespace/name, and repeat the option for more",
      collect,
    )
    .option("--json", "print one JSON list")
    .action(async (path: string, options: Options) => {
      // V8 would let the heap grow to four times the loaded fleet before it collects the printed objects.
      setFlagsFromString("--heap-growing-percent=40");
      const loaded = loadFleet(path);
      // Standard output may be piped into something that expects objects.
      for (const problem of loaded.problems) console.error(formatProblem(problem));
      if (!loaded.fleet) return finish({ ...problemsOutcome(loaded), text: () => "" }, options);
      await print((options.json ? asJson : asYaml)(renderEach(chosen(loaded.fleet, options))));
    });
}
