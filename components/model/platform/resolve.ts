import Big from "big.js";
import { type Report, show } from "../../base/checks/problems";
import { repeats } from "../../base/values/data";
import { kinds } from "../../values/kinds";
import { type Manifest, manifest } from "../../base/kubernetes/manifest";
import { amount } from "../../base/values/quantity";
import { minorOf, parseVersion, withPrefix } from "../../base/values/version";
import { type ClusterApi, clusterApis, type KamajiApi, kamajiApis } from "./cluster-api";
import { stockAutoscaler } from "./images";
import { builtInInstanceTypes, type InstanceSize } from "./instance-types";
import { type Profile, profiles } from "./profile";
import { checkMirrors } from "./registries";
import type { PlatformSettings } from "./schema";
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
  checkMirrors(settings.registries.mirrors, report.at("registries", "mirrors"));
  for (const i of repeats(settings.storageClasses)) {
    report
      .at("storageClasses", i)
      .error("duplicate", `${show(settings.storageClasses[i])} is listed twice. Remove one.`);
  }
  for (const i of repeats(settings.topologySpreadConstraints, (c) => `${c.topologyKey} ${c.whenUnsatisfiable}`)) {
    const key = show(settings.topologySpreadConstraints[i]!.topologyKey);
    report.at("topologySpreadConstraints", i).error("duplicate", `${key} is constrained twice in one way. Remove one.`);
  }
  const ownTypes = Object.entries(settings.instanceTypes).map(
    ([name, { cpu, memory }]) => [name, { cores: new Big(cpu), memory: amount(memory) }] as const,
  );
  const clusterApiVersion = settings.clusterApiVersion ?? profile.defaults.clusterApiVersion;
  const patchedAutoscaler = profile.name === "cozystack" && clusterApiVersion === "v1beta1";
  return {
    ...settings,
    profile,
    images: {
      ...settings.images,
      clusterAutoscaler: settings.images.clusterAutoscaler || (patchedAutoscaler ? undefined : stockAutoscaler),
    },
    tenantMTU: settings.tenantMTU ?? profile.defaults.tenantMTU,
    clusterApi: clusterApis[clusterApiVersion],
    kamaji: kamajiApis[settings.kamajiApiVersion ?? profile.defaults.kamajiApiVersion],
    clusterDomain: settings.clusterDomain ?? profile.defaults.clusterDomain,
    instanceTypes: new Map([...builtInInstanceTypes, ...ownTypes]),
    versions: resolveVersions(settings.versions, report.at("versions")),
  };
}

/** The namespace, if the platform lets talos-fleet create it. */
export function namespaceManifests(platform: Platform, name: string): Manifest[] {
  return platform.createNamespaces ? [manifest(kinds.Namespace, { name })] : [];
}
