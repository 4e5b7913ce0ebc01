import Big from "big.js";
import { type Hazard, hazardsUnder } from "../../base/checks/hazards";
import { type Report, show } from "../../base/checks/problems";
import { kinds } from "../../base/kubernetes/kinds";
import { type Manifest, manifest } from "../../base/kubernetes/manifest";
import { repeats } from "../../base/values/data";
import { amount } from "../../base/values/quantity";
import { minorOf, parseVersion, withPrefix } from "../../base/values/version";
import { checkMaintenance } from "../maintenance/resolve";
import { checkRings } from "../rollout/rings";
import { checkPatches } from "../patches/parse";
import { type ClusterApi, clusterApis, type KamajiApi, kamajiApis } from "./cluster-api";
import { checkEndDates } from "./end-dates";
import { builtInInstanceTypes, type InstanceSize } from "./instance-types";
import { checkMirrors } from "./mirror-checks";
import { checkPlacement } from "./placement";
import { checkOutbound } from "./outbound";
import { type Profile, profiles } from "./profile";
import type { PlatformSettings } from "./schema";
import { spreadProblem } from "./spread";
import { builtInPatches } from "./versions";

type Replaced = "profile" | "clusterApiVersion" | "kamajiApiVersion" | "instanceTypes" | "versions";

export interface Platform extends Readonly<Omit<PlatformSettings, Replaced>> {
  readonly profile: Profile;
  readonly clusterApi: ClusterApi;
  readonly kamaji: KamajiApi;
  readonly clusterDomain: string;
  readonly instanceTypes: ReadonlyMap<string, InstanceSize>;
  /** Patch versions by minor. */
  readonly versions: ReadonlyMap<string, string>;
  readonly hazards: readonly Hazard[];
}

function resolveVersions(given: PlatformSettings["versions"], report: Report): Map<string, string> {
  const versions = new Map(Object.entries(builtInPatches));
  const entries = Object.entries(given);
  for (const i of repeats(entries, ([minor]) => minorOf(minor))) {
    report.at(entries[i]![0]).error("duplicate", `${minorOf(entries[i]![0])} is given twice. Remove one.`);
  }
  for (const [key, patch] of entries) {
    const minor = minorOf(key);
    if (minorOf(patch) === minor && parseVersion(patch)?.patch !== undefined) versions.set(minor, withPrefix(patch));
    else
      report
        .at(key)
        .error("kubernetes-version", `${show(patch)} is not a patch of ${minor}. Write it like ${minor}.1.`);
  }
  return versions;
}

export function resolvePlatform(settings: PlatformSettings, report: Report): Platform {
  const profile = profiles[settings.profile];
  checkMirrors(settings.registries.mirrors, settings.registries, report.at("registries", "mirrors"));
  checkOutbound(settings, report);
  checkPatches(settings.talos?.patches, report.at("talos", "patches"));
  for (const i of repeats(settings.storageClasses)) {
    report
      .at("storageClasses", i)
      .error("duplicate", `${show(settings.storageClasses[i])} is listed twice. Remove one.`);
  }
  for (const i of repeats(settings.topologySpreadConstraints, (c) => `${c.topologyKey} ${c.whenUnsatisfiable}`)) {
    const key = show(settings.topologySpreadConstraints[i]!.topologyKey);
    report.at("topologySpreadConstraints", i).error("duplicate", `${key} is constrained twice in one way. Remove one.`);
  }
  settings.topologySpreadConstraints.forEach((constraint, i) =>
    report.at("topologySpreadConstraints", i).hazard("spread", spreadProblem(constraint), constraint),
  );
  checkRings(settings.rings, report.at("rings"));
  checkMaintenance(settings.maintenance, report.at("maintenance"));
  const placement = { nodeSelector: {}, tolerations: [], spread: [], ...settings.controlPlane?.placement };
  checkPlacement(placement, report.at("controlPlane", "placement"));
  checkEndDates(settings.endDates, report.at("endDates"));
  const ownTypes = Object.entries(settings.instanceTypes).map(
    ([name, { cpu, memory }]) => [name, { cores: new Big(cpu), memory: amount(memory) }] as const,
  );
  const clusterApiVersion = settings.clusterApiVersion ?? profile.defaults.clusterApiVersion;
  return {
    ...settings,
    profile,
    tenantMTU: settings.tenantMTU ?? profile.defaults.tenantMTU,
    clusterApi: clusterApis[clusterApiVersion],
    kamaji: kamajiApis[settings.kamajiApiVersion ?? profile.defaults.kamajiApiVersion],
    clusterDomain: settings.clusterDomain ?? profile.defaults.clusterDomain,
    instanceTypes: new Map([...builtInInstanceTypes, ...ownTypes]),
    versions: resolveVersions(settings.versions, report.at("versions")),
    hazards: hazardsUnder(report),
  };
}

/** The namespace, if the platform lets talos-fleet create it. */
export function namespaceManifests(platform: Platform, name: string): Manifest[] {
  return platform.createNamespaces ? [manifest(kinds.Namespace, { name })] : [];
}
