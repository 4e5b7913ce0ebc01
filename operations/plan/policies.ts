/** The packs that a plan runs, and their config. */
import { existsSync, readFileSync } from "node:fs";
import { loadAll } from "js-yaml";
import { nearest } from "../../components/base/checks/nearest";
import { show } from "../../components/base/checks/problems";
import { type Data, deepMerge, isData } from "../../components/base/values/data";
import type { Fleet } from "../../components/model/fleet/load";
import { airGapHosts } from "../../components/model/platform/air-gap";
import { invariantsConfig, packDirectory, type PackName } from "../../policy/config";
import { packs } from "../../policy/rules";
import { catalogRule } from "../../policy/rules/catalog";
import { airGap } from "../../policy/rules/production/air-gap";
import { CannotRun } from "../common/outcome";
import type { PolicyPack } from "../pulumi/engine";

export const packNames = Object.keys(packs) as PackName[];

export type PolicySettings = Partial<Record<PackName, Data>>;

/** It lies beside the fleet, since a YAML file inside would be read as part of it. */
export const defaultPolicyFile = (fleetPath: string): string => `${fleetPath.replace(/\.ya?ml$/i, "")}.policy.yaml`;

function readMap(file: string): Data {
  let documents: unknown[];
  try {
    documents = loadAll(readFileSync(file, "utf8"));
  } catch (error) {
    throw new CannotRun(
      `${file} cannot be read as YAML or JSON. Give a file with the config of each pack by its name.`,
      { cause: error },
    );
  }
  const value = documents[0] ?? {};
  if (documents.length <= 1 && isData(value)) return value;
  throw new CannotRun(`${file} is not one map. Write the config of each pack under ${packNames.join(" or ")}.`);
}

/** The engine ignores config for a rule that does not exist, so a misspelt limit would never apply. */
export function readPolicySettings(given: string | undefined, fleetPath: string): PolicySettings {
  const file = given ?? defaultPolicyFile(fleetPath);
  if (!given && !existsSync(file)) return {};
  const settings = readMap(file);
  const problems = Object.entries(settings).flatMap(([key, config]) => {
    const name = packNames.find((known) => known === key);
    if (!name) return [`${show(key)} is not a pack. Use ${packNames.join(" or ")}.`];
    if (!isData(config)) return [`${name}: ${show(config)} is not a map. Give the config of each rule by its name.`];
    const rules = ["all", catalogRule.name, ...packs[name].rules.map((rule) => rule.name)];
    return Object.keys(config)
      .filter((rule) => !rules.includes(rule))
      .map((rule) => `${name}: ${show(rule)} is not one of its rules. The nearest is ${nearest(rule, rules)}.`);
  });
  if (problems.length > 0) throw new CannotRun(problems.map((problem) => `${file}: ${problem}`).join("\n"));
  return settings;
}

function airGapConfig(own: unknown, { platform }: Fleet): unknown {
  // Every image of a fleet that has no air gap would be reported.
  if (!platform.airGap) return own ?? "disabled";
  const config = isData(own) ? own : { enforcementLevel: own };
  const { allowedHosts = [] } = config;
  // The pack refuses a value that is not a list.
  if (!Array.isArray(allowedHosts)) return own;
  return { ...config, allowedHosts: [...airGapHosts(platform.airGap), ...(allowedHosts as unknown[])] };
}

function derivedConfig(name: PackName, own: Data, fleet: Fleet): Data {
  const merged = deepMerge({ ...invariantsConfig(fleet) }, own);
  return name === "production" ? { ...merged, [airGap.name]: airGapConfig(own[airGap.name], fleet) } : merged;
}

export function policyPacks(names: readonly PackName[], settings: PolicySettings, fleet?: Fleet): PolicyPack[] {
  return names.map((name) => {
    const own = settings[name] ?? {};
    return { name, directory: packDirectory(name), config: fleet ? derivedConfig(name, own, fleet) : own };
  });
}
