import type Big from "big.js";
import type * as z from "zod";
import { type Hazard, hazardsUnder } from "../../base/checks/hazards";
import { type Report, show } from "../../base/checks/problems";
import { repeats } from "../../base/values/data";
import { amount } from "../../base/values/quantity";
import { redirectFactory } from "../platform/air-gap";
import type { Platform } from "../platform/resolve";
import { checkExtensions } from "../talos/extensions";
import { defaultFactoryUrl, defaultFlavour, diskImageUrl, type Flavour, goldenName } from "../talos/flavour";
import { schematicId } from "../talos/schematic";
import { talosDiskProblem } from "./rules";
import { type CatalogSettings, goldenSchema } from "./schema";

export interface Golden {
  readonly name: string;
  readonly namespace: string;
  readonly flavour: Flavour;
  /** Known only where the catalog spells the schematic out. */
  readonly extensions?: readonly string[];
  readonly revision: number;
  readonly url: string;
  /** Where the image is published. It differs from `url` behind an air gap. */
  readonly originUrl: string;
  readonly size: Big;
  /** Empty for the management cluster's default class. */
  readonly storageClass: string;
  /** Options of CDI's HTTP import. */
  readonly http: { readonly checksum?: string; readonly certConfigMap?: string; readonly secretRef?: string };
  readonly deprecatedAfter?: string;
}

export interface Catalog {
  readonly managed: boolean;
  readonly namespace: string;
  readonly cloneCompatible: readonly (readonly string[])[];
  readonly cloneNamespaces?: readonly string[];
  readonly goldens: readonly Golden[];
  readonly aliases: ReadonlyMap<string, Golden>;
  readonly hazards: readonly Hazard[];
}

function schematicIdOf({ schematicID, schematic }: z.output<typeof goldenSchema>, report: Report): string {
  const computed = schematic && schematicId(schematic);
  const at = report.at("schematicID");
  if (!schematicID && !computed) {
    at.error("required", "This field is required. Add the Image Factory's ID, or a schematic to compute it from.");
  } else if (schematicID && computed && schematicID !== computed) {
    at.error(
      "schematic",
      `${schematicID} is not the ID of the schematic beside it, ${computed}. Remove one of the two.`,
    );
  }
  return schematicID ?? computed ?? "";
}

function aliasesOf({ images = [] }: CatalogSettings, goldens: readonly Golden[], report: Report) {
  const aliases = new Map<string, Golden>();
  for (const [i, image] of images.entries()) {
    for (const alias of new Set([image.alias ?? []].flat())) {
      const first = aliases.get(alias);
      if (!first) aliases.set(alias, goldens[i]!);
      else
        report
          .at("images", i, "alias")
          .error("duplicate", `${show(alias)} already names ${first.name}. Keep it on one entry.`);
    }
  }
  return aliases;
}

export function resolveCatalog(settings: CatalogSettings, platform: Platform, report: Report): Catalog {
  const { defaults } = platform.profile;
  const namespace = settings.namespace ?? defaults.catalogNamespace;
  const size = amount(settings.storage || "6Gi");
  report.at("storage").error("golden-size", talosDiskProblem(size));

  const goldens = (settings.images ?? [goldenSchema.parse(defaultFlavour)]).map((image, i): Golden => {
    const flavour = {
      schematicID: schematicIdOf(image, report.at("images", i)),
      version: image.version,
      arch: image.arch,
    };
    if (image.storage) report.at("images", i, "storage").error("golden-size", talosDiskProblem(amount(image.storage)));
    const factory = image.imageFactoryURL || settings.imageFactoryURL || defaultFactoryUrl;
    checkExtensions(image.schematic?.extensions ?? [], factory, report.at("images", i, "schematic", "extensions"));
    return {
      name: goldenName(flavour, image.revision),
      namespace,
      flavour,
      extensions: image.schematic?.extensions,
      revision: image.revision,
      url: diskImageUrl(redirectFactory(platform.airGap, factory), flavour),
      originUrl: diskImageUrl(factory, flavour),
      size: image.storage ? amount(image.storage) : size,
      storageClass: image.storageClass ?? settings.storageClass ?? defaults.storageClass,
      http: {
        checksum: image.checksum,
        certConfigMap: (image.certConfigMap ?? settings.certConfigMap) || undefined,
        secretRef: (image.secretRef ?? settings.secretRef) || undefined,
      },
      deprecatedAfter: image.deprecatedAfter,
    };
  });
  for (const i of repeats(goldens, (golden) => golden.name)) {
    report
      .at("images", i)
      .error("duplicate", `${goldens[i]!.name} is listed twice. Remove one entry, or give it a higher revision.`);
  }
  const aliases = aliasesOf(settings, goldens, report);
  const { managed, cloneCompatible, cloneNamespaces } = settings;
  return { managed, namespace, cloneCompatible, cloneNamespaces, goldens, aliases, hazards: hazardsUnder(report) };
}
