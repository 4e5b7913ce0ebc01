import type { Report } from "../../components/base/checks/problems";
import { checkShape } from "../../components/base/checks/shape";
import { type Catalog, resolveCatalog } from "../../components/model/catalog/resolve";
import { catalogSchema } from "../../components/model/catalog/schema";
import { resolvePlatform } from "../../components/model/platform/resolve";
import { platformSchema } from "../../components/model/platform/schema";

const settings = catalogSchema.extend({
  profile: platformSchema.shape.profile.describe("The profile whose default namespace and StorageClass apply."),
});

/**
 * The engine gives each rule only its own config. This rule exists to receive the catalog once for all the others. It
 * is named `catalog` so that the policy config reads like a fleet file.
 */
export const catalogRule = {
  name: "catalog",
  description: "The catalog in the policy config is valid, because other rules judge clones by it.",
  settings,
};

/** Empty config, which is also what the engine passes for none, describes no catalog. */
export function readCatalog(config: object, report: Report): Catalog | undefined {
  const given = Object.keys(config).length > 0 ? checkShape(settings, config, report) : undefined;
  if (!given) return undefined;
  return resolveCatalog(given, resolvePlatform(platformSchema.parse({ profile: given.profile }), report), report);
}
