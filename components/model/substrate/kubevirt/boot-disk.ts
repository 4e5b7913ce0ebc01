/** Where a worker's disk comes from. It follows from the files and the stamp alone, never from the cluster's state. */
import type Big from "big.js";
import { diskImageUrl, type Flavour, goldenName, parseGoldenName } from "../../talos/flavour";
import type { Golden } from "../../catalog/resolve";
import { cloneClassProblem, cloneSizeProblem, talosDiskProblem } from "../../catalog/rules";
import { type Report, show } from "../../../base/checks/problems";
import { withoutTrailingSlash } from "../../../base/checks/url";
import { redirectFactory } from "../../platform/air-gap";
import type { PoolSettings, Stamp } from "../../pool/schema";
import { resolveTalos } from "../../talos/resolve";
import { amount } from "../../../base/values/quantity";
import type { PoolInput } from "../substrate";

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

const storageOf = ({ settings, cluster }: PoolInput) => ({
  size: amount(settings.diskSize),
  storageClass: settings.storageClass || cluster.storageClass,
});

function cloneProblems(pool: PoolInput, golden: Golden) {
  const { size, storageClass } = storageOf(pool);
  const { namespace } = pool.cluster;
  const granted = pool.catalog?.cloneNamespaces?.includes(namespace) ?? true;
  return {
    grant: granted ? undefined : `${show(namespace)} may not clone the goldens. Add it to catalog.cloneNamespaces.`,
    size: cloneSizeProblem(size, golden.size),
    storageClass: cloneClassProblem(storageClass, golden.storageClass, pool.catalog?.cloneCompatible ?? []),
  };
}

const revisionsOf = ({ catalog }: PoolInput, flavour: Flavour) =>
  (catalog?.goldens ?? [])
    .filter((golden) => goldenName(golden.flavour) === goldenName(flavour))
    .sort((a, b) => b.revision - a.revision);

const imageKey = (settings: PoolSettings) => (settings.image && !settings.osImage ? "image" : "osImage");

/** A new pool clones the newest golden that fits it. If none does it imports over HTTP, where cloning would fail. */
export function stampDefaults(pool: PoolInput, report: Report): Stamp {
  const defaults = pool.cluster.platform.workerDefaults;
  const wanted = defaults.clone ?? pool.catalog !== undefined;
  const { flavour } = resolveTalos(pool.settings, pool.cluster);
  const candidates = wanted ? revisionsOf(pool, flavour) : [];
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

function missingGolden(pool: PoolInput, flavour: Flavour, revision: number): string {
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

export function resolveBootDisk(pool: PoolInput, stamp: Stamp, report: Report): BootDisk {
  const { settings } = pool;
  const key = imageKey(settings);
  const { builtin, factory } = settings[key] ?? {};
  if (settings.image && settings.osImage) {
    report.at("image").error("image-source", "image is another name for osImage, and both are set. Keep osImage.");
  }
  if (builtin && factory) {
    report.at(key).error("image-source", "Both builtin and factory are set, but a disk has one source. Remove one.");
  }

  const talos = resolveTalos(settings, pool.cluster, stamp);
  const chosen = factory ?? builtin;
  const flavour: Flavour = {
    schematicID: chosen?.schematicID || talos.flavour.schematicID,
    version: chosen?.version || talos.flavour.version,
    arch: chosen?.arch ?? talos.flavour.arch,
  };
  const disk = { flavour, ...storageOf(pool) };
  if (factory || !(builtin || stamp.clone)) {
    report.at("diskSize").error("disk-size", talosDiskProblem(disk.size));
    const origin = factory?.imageFactoryURL || talos.imageFactoryURL;
    const url = diskImageUrl(redirectFactory(pool.cluster.platform.airGap, origin), flavour);
    return { ...disk, url, originUrl: diskImageUrl(origin, flavour) };
  }

  const revision = builtin ? (builtin.revision ?? 1) : stampedRevision(stamp, flavour);
  const golden = revisionsOf(pool, flavour).find((candidate) => candidate.revision === revision);
  if (!golden) {
    report.at(key, "builtin").error("golden-in-catalog", missingGolden(pool, flavour, revision));
    return disk;
  }
  const problems = cloneProblems(pool, golden);
  report.at(key, "builtin").error("clone-grant", problems.grant);
  report.at("diskSize").error("disk-size", problems.size);
  report.at("storageClass").error("clone-compatible", problems.storageClass);
  return { ...disk, golden };
}
