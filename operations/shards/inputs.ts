/** What the runs of a fleet's stacks depend on, apart from their own tenants and their state. */
import { readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { canonicalJson, sha256 } from "../../components/base/values/canonical";
import { UnreadableFleet } from "../../components/model/fleet/files";
import { loadFleet } from "../../components/model/fleet/load";
import { idOf } from "../../components/model/fleet/part";
import type { PolicyPack } from "../pulumi/engine";
import { readProject, readStackConfig } from "../pulumi/project";
import type { StackTarget } from "../pulumi/target";
import { codeDigest, runsFleetProgram } from "./code";
import { isSharded, type Layout, type Member } from "./layout";

export const hash = (value: unknown): string => sha256(canonicalJson(value)).slice(0, 24);

export interface Inputs {
  /** A hash of the code, the stack's config and the variables that steer Pulumi. */
  readonly program: string;
  /** A hash of that, the platform, the catalog and the policies. */
  readonly shared: string;
  /** Whether a run can read nothing else. */
  readonly areAllKnown: boolean;
  readonly allowSkipping: boolean;
}

/** The variables that give Pulumi's flags, config, or the provider's settings. */
const steering = () =>
  Object.fromEntries(Object.entries(process.env).filter(([name]) => /^PULUMI_(OPTION_|K8S_|CONFIG$)/.test(name)));

const programOf = ({ projectDir, configFile }: StackTarget) =>
  hash([codeDigest(projectDir), readFileSync(configFile, "utf8"), steering()]);

/** The settings of sharding decide which tenants a stack has, and nothing else. */
const withoutSharding = (value: unknown) => ({ ...(value as object), shards: undefined });

/** Once a golden of the catalog or of a pack's config is deprecated, what a policy says depends on the date. */
function dayThatMatters(settings: unknown): string | undefined {
  const today = new Date().toISOString().slice(0, 10);
  const dates = [...JSON.stringify(settings).matchAll(/"deprecatedAfter":"([^"]*)"/g)];
  return dates.some(([, date]) => date! < today) ? today : undefined;
}

export function readInputs(layout: Layout, packs: readonly PolicyPack[]): Inputs {
  const { target, fleet } = layout;
  const program = programOf(target);
  const policies = packs.map(({ directory, config }) => [directory.split(/[\\/]/).at(-1), config]);
  const shared = hash({
    program,
    sections: fleet.shared.map(({ value }) => withoutSharding(value)),
    policies,
    day: dayThatMatters([fleet.catalog?.goldens.map(({ deprecatedAfter }) => ({ deprecatedAfter })), policies]),
  });
  const flags = Object.keys(steering()).filter((name) => name.startsWith("PULUMI_OPTION_"));
  // A refresh makes every live object an input.
  const refreshes = readProject(target.projectDir).refreshes || flags.includes("PULUMI_OPTION_REFRESH");
  const areAllKnown =
    !refreshes &&
    flags.length === 0 &&
    !readStackConfig(target.configFile, target.project, "").importsEnvironment &&
    runsFleetProgram(target.projectDir);
  // Previewing every shard is too slow to be the default, so there a program that reads more needs `--all`.
  return { program, shared, areAllKnown, allowSkipping: areAllKnown || (isSharded(layout) && !refreshes) };
}

/**
 * A hash of what decides the options and outputs of a stack's resources without changing their inputs. State remembers
 * `protectPools` as the name of a hook, and the root lists the catalog's goldens even if it does not manage them.
 */
export function unplannedInputs({ program }: Inputs, { part, isRoot }: Member): string {
  const protectsPools = part.tenants.filter(({ tenant }) => tenant.controlPlane.cluster.platform.protectPools);
  const goldens = isRoot ? part.catalog?.goldens.map(({ namespace, name }) => [namespace, name]) : undefined;
  return hash([program, protectsPools.map(idOf).sort(), goldens]);
}

/** Whether nothing was edited during the runs. A shard is given its files, but an only stack reads them itself. */
export function stillHold({ program }: Inputs, layout: Layout): boolean {
  const { target, sources } = layout;
  if (programOf(target) !== program) return false;
  try {
    return isSharded(layout) || isDeepStrictEqual(loadFleet(target.fleetPath).fleet?.sources, sources);
  } catch (error) {
    if (error instanceof UnreadableFleet) return false;
    throw error;
  }
}
