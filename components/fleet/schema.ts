import * as z from "zod";
import { catalogSchema } from "../model/catalog/schema";
import { presenceMatters } from "../base/checks/normalise";
import { namespaceSettingsSchema, platformSchema } from "../model/platform/schema";
import { tenantSchema } from "../model/tenant/schema";

export const fleetTenantSchema = z.strictObject({
  ...tenantSchema.shape,
  platform: namespaceSettingsSchema.prefault({}).describe("In place of the platform's, for this tenant."),
});

/** One document of a fleet. It yields the checks, the types, the editor schema and the reference page. */
export const fleetSchema = z.strictObject({
  platform: platformSchema.optional().describe("The management cluster. Given once, and needed if there are tenants."),
  catalog: catalogSchema.register(presenceMatters).optional().describe("The golden images. Given at most once."),
  tenants: z.array(fleetTenantSchema).optional().describe("The tenant clusters. The lists of all files are joined."),
});
