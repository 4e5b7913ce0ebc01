/** An alias is a name for an entry of the catalog, which stands for its schematic, version, architecture and revision. */
import { nearest } from "../../base/checks/nearest";
import { type Report, show } from "../../base/checks/problems";
import { type Flavour, goldenName } from "./flavour";
import type { TalosSettings } from "./schema";

interface Image {
  readonly flavour: Flavour;
  readonly revision: number;
}

/** What is needed here of a catalog. */
export interface Aliases {
  readonly aliases: ReadonlyMap<string, Image>;
  readonly goldens: readonly Image[];
}

export interface NamedImage extends Image {
  readonly alias: string;
}

/** An unknown alias is refused by `checkAlias`. The first golden stands in for it, so that no second error follows. */
export function aliased(alias: string | undefined, catalog: Aliases | undefined): NamedImage | undefined {
  if (!alias) return undefined;
  const image = catalog?.aliases.get(alias) ?? catalog?.goldens[0];
  return image && { alias, flavour: image.flavour, revision: image.revision };
}

/** The image, if that is the flavour which the pool ends up with. */
export const ifInUse = (image: NamedImage | undefined, flavour: Flavour): NamedImage | undefined =>
  image && goldenName(image.flavour) === goldenName(flavour) ? image : undefined;

/** How a plan names it among the causes of a roll. */
export function describeImage({ alias, flavour, revision }: NamedImage): string {
  const details = [flavour.version, `schematic ${flavour.schematicID.slice(0, 8)}`, flavour.arch];
  return `${alias} (${[...details, ...(revision > 1 ? [`revision ${revision}`] : [])].join(", ")})`;
}

export function checkAlias(talos: TalosSettings, catalog: Aliases | undefined, report: Report): void {
  const { alias } = talos;
  if (!alias) return;
  const at = report.at("talos", "alias");
  const rival = (["version", "schematicID"] as const).find((key) => talos[key]);
  if (rival) at.error("image-source", `${show(alias)} already decides the ${rival} that is set beside it. Remove one.`);
  if (catalog?.aliases.has(alias)) return;
  const known = [...(catalog?.aliases.keys() ?? [])];
  const other = known.length > 0 ? `, or use the nearest known one, ${nearest(alias, known)}` : "";
  at.error(
    "golden-in-catalog",
    `${show(alias)} is not the alias of a golden. Give an entry of catalog.images that alias${other}.`,
  );
}
