import * as z from "zod";
import * as field from "../../base/checks/fields";
import { presenceMatters } from "../../base/checks/normalise";
import { refusedKeys } from "../../base/checks/shape";
import { catalogSchema } from "../catalog/schema";
import { namespaceSettingsSchema, platformSchema } from "../platform/schema";
import { misplacedAlias } from "../talos/schema";
import { tenantSchema } from "../tenant/schema";

export const fleetTenantSchema = z
  .strictObject({
    ...tenantSchema.shape,
    class: field
      .optionalText(field.labelName)
      .describe(
        "The class whose keys the tenant inherits. An empty text means no class. By default `platform.defaultClass`.",
      ),
    platform: namespaceSettingsSchema
      .prefault({})
      .describe("Settings that replace those of the platform for this tenant alone."),
  })
  .register(refusedKeys, { ...misplacedAlias, extends: "To inherit from a class, write class: NAME." });

export const classSchema = fleetTenantSchema.omit({ name: true, namespace: true }).extend({
  class: field.optionalText(field.labelName).describe("The class whose keys this one inherits."),
});

/** One document of a fleet. It yields the checks, the types, the editor schema and the reference page. */
export const fleetSchema = z.strictObject({
  include: z
    .array(z.string())
    .optional()
    .describe("More files or folders of the fleet, by their paths from this file."),
  platform: platformSchema
    .optional()
    .describe("The management cluster. A fleet that has tenants needs this key, in exactly one file."),
  catalog: catalogSchema
    .register(presenceMatters)
    .optional()
    .describe(
      "The golden images: Talos disks that are imported once and cloned for each worker. At most one file has this key.",
    ),
  classes: z
    .record(field.text(field.labelName), classSchema)
    .optional()
    .describe("Keys that tenants share, by the name of their class. The maps of all files are joined."),
  tenants: z.array(fleetTenantSchema).optional().describe("The tenant clusters. The lists of all files are joined."),
});
