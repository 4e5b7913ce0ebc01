import type Big from "big.js";
import type { Report } from "../checks/problems";
import type { Platform } from "../platform/resolve";
import { repeats } from "../values/data";
import { amount } from "../values/quantity";
import { defaultFactoryUrl, defaultFlavour, diskImageUrl, type Flavour, goldenName } from "./flavour";
import { talosDiskProblem } from "./rules";
import { type CatalogSettings, goldenSchema } from "./schema";

export interface Golden {
  readonly name: string;
  readonly namespace: string;
  readonly flavour: Flavour;
  readonly revision: number;
  readonly url: string;
  readonly size: Big;
  /** Empty for the management cluster's default class. */
  readonly storageClass: string;
  readonly deprecatedAfter?: string;
}

export interface Catalog {
  readonly managed: boolean;
  readonly namespace: string;
  readonly cloneCompatible: readonly (readonly string[])[];
  readonly cloneNamespaces?: readonly string[];
  readonly goldens: readonly Golden[];
}

export function resolveCatalog(settings: CatalogSettings, platform: Platform, report: Report): Catalog {
  const { defaults } = platform.profile;
  const namespace = settings.namespace ?? defaults.catalogNamespace;
  const size = amount(settings.storage || "6Gi");
  report.at("storage").error("golden-size", talosDiskProblem(size));

  const goldens = (settings.images ?? [goldenSchema.parse(defaultFlavour)]).map((image, i): Golden => {
    const flavour = { schematicID: image.schematicID, version: image.version, arch: image.arch };
    if (image.storage) report.at("images", i, "storage").error("golden-size", talosDiskProblem(amount(image.storage)));
    return {
      name: goldenName(flavour, image.revision),
      namespace,
      flavour,
      revision: image.revision,
      url: diskImageUrl(image.imageFactoryURL || settings.imageFactoryURL || defaultFactoryUrl, flavour),
      size: image.storage ? amount(image.storage) : size,
      storageClass: image.storageClass ?? settings.storageClass ?? defaults.storageClass,
      deprecatedAfter: image.deprecatedAfter,
    };
  });
  for (const i of repeats(goldens, (golden) => golden.name)) {
    report
      .at("images", i)
      .error("duplicate", `${goldens[i]!.name} is listed twice. Remove one entry, or give it a higher revision.`);
  }
  const { managed, cloneCompatible, cloneNamespaces } = settings;
  return { managed, namespace, cloneCompatible, cloneNamespaces, goldens };
}
