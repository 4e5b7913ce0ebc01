/** Brings the goldens that exist into the fleet's catalog, described so that none is imported again. */
import { kinds } from "../../components/base/kubernetes/kinds";
import type { Live } from "../../components/base/kubernetes/live-object";
import { tenantId } from "../../components/base/kubernetes/names";
import { type Data, dig, withoutUndefined } from "../../components/base/values/data";
import type { LiveCluster } from "../../components/live/cluster";
import { releaseOf } from "../../components/live/helm";
import { stackOf } from "../../components/live/objects";
import { goldenEditProblem } from "../../components/model/catalog/change-rules";
import { goldenManifest } from "../../components/model/catalog/manifests";
import { disksOf } from "../../components/model/substrate";
import { defaultFlavour, diskImageUrl, parseGoldenName } from "../../components/model/talos/flavour";
import type { Draft } from "../change/draft";
import type { Notes } from "./notes";
import { keeperOf, readRelease, type Release } from "./release";
import type { Running } from "./running";

type Volume = Live<typeof kinds.DataVolume>;

export interface GoldenHandover {
  /** Helm's goldens that the stack manages from now on. */
  readonly goldens: readonly Volume[];
  /** The releases that hold nothing else, and that nothing would create again. */
  readonly releases: readonly Release[];
}

/** The Image Factory that the golden came from. Undefined if no catalog entry could produce the golden's URL. */
function factoryOf(golden: Volume): string | undefined {
  const url = golden.spec?.source?.http?.url ?? "";
  const factory = url.slice(0, url.lastIndexOf("/image/"));
  return diskImageUrl(factory, parseGoldenName(golden.metadata.name)!) === url ? factory : undefined;
}

function entryOf(golden: Volume): Data {
  const { schematicID, version, arch, revision } = parseGoldenName(golden.metadata.name)!;
  return withoutUndefined({
    schematicID,
    version,
    arch: arch === defaultFlavour.arch ? undefined : arch,
    revision: revision > 1 ? revision : undefined,
    imageFactoryURL: factoryOf(golden),
    storage: golden.spec?.storage?.resources?.requests?.storage,
    storageClass: golden.spec?.storage?.storageClassName ?? "",
  });
}

const clonedBy = ({ pools }: Running) =>
  pools
    .flatMap(({ machineTemplate }) => (machineTemplate ? disksOf(machineTemplate) : []))
    .map(({ source }) => source?.name);

async function releasesToEnd(live: LiveCluster, taken: Volume[], all: Volume[], notes: Notes) {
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
 * @param take Whether the stack takes over Helm's goldens. If not, a new catalog is unmanaged, and lists those that the
 * tenants clone.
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
  const ownable = (golden: Volume) =>
    stackOf(golden) ? stackOf(golden) === owner : Boolean(releaseOf(golden) && factoryOf(golden));
  const managed = catalog?.managed ?? (take && needed.every(ownable));
  const taken = managed && take ? all.filter((golden) => releaseOf(golden) && ownable(golden)) : [];

  const listed = new Set(catalog?.goldens.map(({ name }) => name));
  const missing = [...new Set([...needed, ...taken])].filter(({ metadata }) => !listed.has(metadata.name));
  for (const { metadata } of missing.filter((golden) => managed && !ownable(golden))) {
    notes.error(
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
    if (problem) notes.error(problem);
  }
  for (const { metadata } of taken)
    notes.changes.push(`The stack takes over the golden ${metadata.name}, with no new import.`);
  for (const { metadata } of managed ? [] : needed)
    notes.changes.push(`The golden ${metadata.name} stays with its owner.`);
  return { goldens: taken, releases: await releasesToEnd(live, taken, all, notes) };
}
