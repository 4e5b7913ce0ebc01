/** Where a worker's disk comes from. It follows from the files and the stamp alone, never from the cluster's state. */
import type Big from "big.js";
import { type Report, show } from "../../../base/checks/problems";
import { withoutTrailingSlash } from "../../../base/checks/url";
import { amount } from "../../../base/values/quantity";
import type { Golden } from "../../catalog/resolve";
import {
  cloneClassProblem,
  cloneSizeProblem,
  minTalosDisk,
  talosDiskProblem,
  usableWorkerDisk,
} from "../../catalog/rules";
import { redirectFactory } from "../../platform/air-gap";
import type { Stamp } from "../../platform/stamp";
import { ifInUse } from "../../talos/alias";
import { diskImageUrl, type Flavour, goldenName, parseGoldenName } from "../../talos/flavour";
import { resolveTalos } from "../../talos/resolve";
import type { SubstratePool, VmSettings } from "../inputs";
import { checkWorkerDisk } from "../worker-size";

export interface BootDisk {
  readonly flavour: Flavour;
  readonly size: Big;
  readonly storageClass: string;
  /** Exactly one of these two is set, unless an error was reported. */
  readonly golden?: Golden;
  readonly url?: string;
  /** Where the image at `url` is published. */
  readonly originUrl?: string;
}

const storageOf = ({ settings, cluster }: SubstratePool) => ({
  size: amount(settings.diskSize),
  storageClass: settings.storageClass || cluster.storageClass,
});

function cloneProblems(pool: SubstratePool, golden: Golden) {
  const { size, storageClass } = storageOf(pool);
  const { namespace } = pool.cluster;
  const granted = pool.catalog?.cloneNamespaces?.includes(namespace) ?? true;
  return {
    grant: granted ? undefined : `${show(namespace)} may not clone the goldens. Add it to catalog.cloneNamespaces.`,
    size: cloneSizeProblem(size, golden.size),
    storageClass: cloneClassProblem(storageClass, golden.storageClass, pool.catalog?.cloneCompatible ?? []),
  };
}

const revisionsOf = ({ catalog }: SubstratePool, flavour: Flavour) =>
  (catalog?.goldens ?? [])
    .filter((golden) => goldenName(golden.flavour) === goldenName(flavour))
    .sort((a, b) => b.revision - a.revision);

const imageKey = (settings: VmSettings) => (settings.image && !settings.osImage ? "image" : "osImage");

/** A new pool clones the newest golden that fits it. If none does it imports over HTTP, where cloning would fail. */
export function stampDefaults(pool: SubstratePool, report: Report): Stamp {
  const defaults = pool.cluster.platform.workerDefaults;
  const wanted = defaults.clone ?? pool.catalog !== undefined;
  const { flavour, image: named } = resolveTalos(pool.settings, pool.cluster, undefined, pool.catalog);
  const only = ifInUse(named, flavour)?.revision;
  const candidates = wanted ? revisionsOf(pool, flavour).filter(({ revision }) => revision === (only ?? revision)) : [];
  const obstacle = (golden: Golden) => Object.values(cloneProblems(pool, golden)).find(Boolean);
  const golden = candidates.find((candidate) => !obstacle(candidate));

  const image = pool.settings[imageKey(pool.settings)];
  if (wanted && !golden && !image?.builtin && !image?.factory) {
    const why = candidates[0] ? obstacle(candidates[0]) : `The catalog has no ${goldenName(flavour)}. Add it to clone.`;
    report.warn(
      "default-clone",
      `As a new pool, this one imports each disk over HTTP. ${why} Or set osImage: {factory: {}} to keep importing.`,
    );
  }
  return {
    clone: golden !== undefined,
    golden: golden?.name,
    imageFactoryURL: withoutTrailingSlash(defaults.imageFactoryURL ?? "") || undefined,
    installerRepository: withoutTrailingSlash(defaults.installerRepository ?? "") || undefined,
  };
}

/** The revision that the pool was created on, for as long as it stays on that flavour. */
function stampedRevision(stamp: Stamp, flavour: Flavour): number {
  const stamped = stamp.golden ? parseGoldenName(stamp.golden) : undefined;
  return stamped && goldenName(stamped) === goldenName(flavour) ? stamped.revision : 1;
}

function missingGolden(pool: SubstratePool, flavour: Flavour, revision: number): string {
  const entry = [
    `schematicID: ${flavour.schematicID}`,
    `version: ${flavour.version}`,
    ...(flavour.arch === "amd64" ? [] : [`arch: ${flavour.arch}`]),
    ...(revision === 1 ? [] : [`revision: ${revision}`]),
  ];
  const other = revisionsOf(pool, flavour)[0];
  const alternative = other ? `{builtin: {revision: ${other.revision}}}` : "{factory: {}}";
  return (
    `Pool ${pool.name} clones a golden that is not in the catalog. Add {${entry.join(", ")}} to catalog.images, or ` +
    `set osImage: ${alternative}.`
  );
}

/** @param problem Why the image does not even fit on the disk. */
function checkSize(size: Big, problem: string | undefined, report: Report): void {
  if (problem) report.at("diskSize").error("disk-size", problem);
  else checkWorkerDisk(size, report.at("diskSize"));
}

export function resolveBootDisk(pool: SubstratePool, stamp: Stamp, report: Report): BootDisk {
  const { settings } = pool;
  const key = imageKey(settings);
  const { builtin, factory } = settings[key] ?? {};
  if (settings.image && settings.osImage) {
    report.at("image").error("image-source", "image is another name for osImage, and both are set. Keep osImage.");
  }
  if (builtin && factory) {
    report.at(key).error("image-source", "Both builtin and factory are set, but a disk has one source. Remove one.");
  }

  const talos = resolveTalos(settings, pool.cluster, stamp, pool.catalog);
  const chosen = factory ?? builtin;
  const flavour: Flavour = {
    schematicID: chosen?.schematicID || talos.flavour.schematicID,
    version: chosen?.version || talos.flavour.version,
    arch: chosen?.arch ?? talos.flavour.arch,
  };
  const disk = { flavour, ...storageOf(pool) };
  if (factory || !(builtin || stamp.clone)) {
    checkSize(disk.size, talosDiskProblem(disk.size, minTalosDisk, usableWorkerDisk), report);
    const origin = factory?.imageFactoryURL || talos.imageFactoryURL;
    const url = diskImageUrl(redirectFactory(pool.cluster.platform.airGap, origin), flavour);
    return { ...disk, url, originUrl: diskImageUrl(origin, flavour) };
  }

  const named = ifInUse(talos.image, flavour);
  const revision = builtin?.revision ?? named?.revision ?? (builtin ? 1 : stampedRevision(stamp, flavour));
  const golden = revisionsOf(pool, flavour).find((candidate) => candidate.revision === revision);
  if (!golden) {
    report.at(key, "builtin").error("golden-in-catalog", missingGolden(pool, flavour, revision));
    return disk;
  }
  const problems = cloneProblems(pool, golden);
  report.at(key, "builtin").error("clone-grant", problems.grant);
  checkSize(disk.size, problems.size, report);
  report.at("storageClass").error("clone-compatible", problems.storageClass);
  return { ...disk, golden };
}
