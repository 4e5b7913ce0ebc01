/** Turns what the engine sends for a component into the arguments that its class takes. */
import * as pulumi from "@pulumi/pulumi";
import type { Report } from "../base/checks/problems";
import { type Data, isData } from "../base/values/data";
import { Checker } from "../runtime/arguments";
import { settle } from "../runtime/outputs";
import { internalsOf } from "../runtime/sdk";

/**
 * Outputs that are known and not secret become plain. Pulumi YAML makes Outputs of much that its users wrote out, and
 * the engine has already made the component depend on whatever they came from.
 */
async function opened(value: unknown): Promise<unknown> {
  if (pulumi.isUnknown(value)) return pulumi.output(value);
  if (pulumi.Output.isInstance(value)) {
    const isOpen = (await internalsOf(value).isKnown) && !(await pulumi.isSecret(value));
    return isOpen ? settle(value) : value;
  }
  if (Array.isArray(value)) return Promise.all(value.map(opened));
  if (!isData(value)) return value;
  const entries = await Promise.all(Object.entries(value).map(async ([key, item]) => [key, await opened(item)]));
  return Object.fromEntries(entries);
}

/** A union of a pool and `false` would cost Go and Python the types of pools, so the package has a list for those. */
function withDroppedPools({ dropNodeGroups: names, ...keys }: Data, report: Report): Data {
  if (names === undefined) return keys;
  const at = report.at("dropNodeGroups");
  const pools = keys.nodeGroups ?? {};
  if (!Array.isArray(names) || !names.every((name) => typeof name === "string")) {
    at.error("type", "Give a list of pools' names, as plain text.");
    return keys;
  }
  if (!isData(pools)) return keys;
  for (const name of names.filter((name) => Object.hasOwn(pools, name)))
    at.error("value", `Pool ${JSON.stringify(name)} is also under nodeGroups. Take it out of one of the two.`);
  return { ...keys, nodeGroups: { ...pools, ...Object.fromEntries(names.map((name) => [name, false])) } };
}

function withCatalog({ describedCatalog, ...keys }: Data, report: Report): Data {
  if (describedCatalog === undefined) return keys;
  if (keys.catalog !== undefined)
    report.at("describedCatalog").error("value", "Give either this or catalog, not both.");
  return { ...keys, catalog: describedCatalog };
}

/** @throws InvalidInput for a fault in one of the keys that only the package has. */
export async function componentArguments(subject: string, inputs: pulumi.Inputs): Promise<Data> {
  const given = (await opened(inputs)) as Data;
  return new Checker(subject).run((report) => {
    const args = withCatalog(withDroppedPools(given, report), report);
    if (!isData(args.classes)) return args;
    const classes = Object.entries(args.classes).map(([name, keys]) => [
      name,
      isData(keys) ? withDroppedPools(keys, report.at("classes", name)) : keys,
    ]);
    return { ...args, classes: Object.fromEntries(classes) as Data };
  });
}
