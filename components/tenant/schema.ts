import * as z from "zod";
import { addonsSchema } from "../addons/schema";
import { controlPlaneSchema } from "../control-plane/schema";
import { poolNameSchema, poolSchema } from "../pool/schema";

export const tenantSchema = z.strictObject({
  ...controlPlaneSchema.shape,
  nodeGroups: z
    .record(poolNameSchema, poolSchema)
    .default({})
    .describe("The pools by name. With none, there is one named md0 that has the role `ingress-nginx`."),
  addons: addonsSchema.prefault({}).describe("What is installed inside the tenant."),
});

export type TenantArgs = z.input<typeof tenantSchema>;
export type TenantSettings = z.output<typeof tenantSchema>;
