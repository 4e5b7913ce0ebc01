/** Brings the goldens that exist into the fleet's catalog, described so that none is imported again. */
import { goldenEditProblem } from "../../components/model/catalog/change-rules";
import { defaultFlavour, diskImageUrl, parseGoldenName } from "../../components/model/talos/flavour";
import { goldenManifest } from "../../components/model/catalog/manifests";
import { releaseOf } from "../../components/live/helm";
import type { LiveCluster, LiveObject } from "../../components/live/cluster";
import { disksOf, stackOf } from "../../components/live/objects";
import { type Data, dig, digText, withoutUndefined } from "../../components/base/values/data";
import { kinds } from "../../components/values/kinds";
import { tenantId } from "../../components/base/kubernetes/names";
import type { Draft } from "../change/draft";
import type { Notes } from "../../cli/adopt/notes";
import { keeperOf, readRelease, type Release } from "./release";
import type { Running } from "./running";

export interface GoldenHandover {
  /** Helm's goldens that the stack manages from now on. */
  readonly goldens: readonly LiveObject[];
  /** The releases that hold nothing else, and that nothing would create again. */
  readonly releases: readonly Release[];
}

/** Undefined if no catalog entry gives this URL. */
function factoryOf(golden: LiveObject): string | undefined {
  const url = digText(golden, "spec", "source", "http", "url") ?? "";
  const factory = url.slice(0, url.lastIndexOf("/image/"));
  return diskImageUrl(factory, parseGoldenName(golden.metadata.name)!) === url ? factory : undefined;
}

function entryOf(golden: LiveObject): Data {
  const { schematicID, version, arch, revision } = parseGoldenName(golden.metadata.name)!;
  return withoutUndefined({
    schematicID,
    version,
    arch: arch === defaultFlavour.arch ? undefined : arch,
    revision: revision > 1 ? revision : undefined,
    imageFactoryURL: factoryOf(golden),
    storage: dig(golden, "spec", "storage", "resources", "requests", "storage"),
    storageClass: digText(golden, "spec", "storage", "storageClassName") ?? "",
  });
}

const clonedBy = ({ pools }: Running) =>
  pools
    .flatMap(({ machineTemplate }) => (machineTemplate ? disksOf(machineTemplate) : []))
    .map(({ source }) => source?.name);

async function releasesToEnd(live: LiveCluster, taken: LiveObject[], all: LiveObject[], notes: Notes) {
  const releases: Release[] = [];
  for (const [id, ref] of new Map(taken.map((golden) => [tenantId(releaseOf(golden)!), releaseOf(golden)!]))) {
    const release = await readRelease(live, ref);
    if (!release) continue;
    const holdsMore = all.some(
      (other) => !taken.includes(other) && releaseOf(other) && tenantId(releaseOf(other)!) === id,
    );
    const keeper = keeperOf(release);
    if (!holdsMore && !keeper) releases.push(release);
    notes.changes.push(
      releases.includes(release)
        ? `The goldens' release ${id} is removed without being uninstalled.`
        : `The goldens' release ${id} stays, because ${keeper ? `it has ${keeper}` : "it holds others too"}. Turn it ` +
            "off where it is declared, or it imports pruned goldens again. Helm keeps the goldens when it is uninstalled.",
    );
  }
  return releases;
}

/**
 * @param owner This stack, as the owner annotation names it.
 * @param take False only describes the goldens that the tenants clone, if the fleet has no catalog yet.
 */
export async function settleCatalog(
  live: LiveCluster,
  draft: Draft,
  tenants: readonly Running[],
  { owner, take }: { owner: string; take: boolean },
  notes: Notes,
): Promise<GoldenHandover> {
  const { catalog, platform } = draft.fleet;
  const namespace = catalog?.namespace ?? platform.profile.defaults.catalogNamespace;
  const all = (await live.list(kinds.DataVolume, namespace)).filter(({ metadata }) => parseGoldenName(metadata.name));
  const cloned = new Set(tenants.flatMap(clonedBy));
  const needed = all.filter(({ metadata }) => cloned.has(metadata.name));
  const ownable = (golden: LiveObject) =>
    stackOf(golden) ? stackOf(golden) === owner : Boolean(releaseOf(golden) && factoryOf(golden));
  const managed = catalog?.managed ?? (take && needed.every(ownable));
  const taken = managed && take ? all.filter((golden) => releaseOf(golden) && ownable(golden)) : [];

  const listed = new Set(catalog?.goldens.map(({ name }) => name));
  const missing = [...new Set([...needed, ...taken])].filter(({ metadata }) => !listed.has(metadata.name));
  for (const { metadata } of missing.filter((golden) => managed && !ownable(golden))) {
    notes.problems.push(
      `Workers clone the golden ${metadata.name}, which this stack's catalog cannot manage: it is another stack's, or ` +
        "not Helm's. Adopt the tenant into a stack whose catalog has managed: false.",
    );
  }
  if (missing.length > 0 && !catalog) {
    draft.add("catalog", { catalog: { managed: managed ? undefined : false, images: missing.map(entryOf) } });
    notes.changes.push("The fleet gains a catalog, so pools that are created from now on clone a golden if one fits.");
  } else if (missing.length > 0) {
    // A catalog that lists nothing holds the default golden.
    if (!dig(draft.find("catalog")!.value, "images")) {
      draft.set("catalog", ["images"], [{ schematicID: defaultFlavour.schematicID, version: defaultFlavour.version }]);
    }
    missing.forEach((golden, i) => draft.set("catalog", ["images", listed.size + i], entryOf(golden)));
  }

  const settled = draft.fleet.catalog;
  for (const golden of settled?.managed ? settled.goldens : []) {
    const found = all.find(({ metadata }) => metadata.name === golden.name);
    const problem = found && goldenEditProblem(golden, found, goldenManifest(golden, settled!, platform));
    if (problem) notes.problems.push(problem);
  }
  for (const { metadata } of taken)
    notes.changes.push(`The stack takes over the golden ${metadata.name}, with no new import.`);
  for (const { metadata } of managed ? [] : needed)
    notes.changes.push(`The golden ${metadata.name} stays with its owner.`);
  return { goldens: taken, releases: await releasesToEnd(live, taken, all, notes) };
}
