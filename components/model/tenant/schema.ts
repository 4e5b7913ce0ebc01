import * as z from "zod";
import { addonsSchema } from "../addons/schema";
import * as field from "../../base/checks/fields";
import { controlPlaneSchema } from "../control-plane/schema";
import { poolNameSchema, poolSchema } from "../pool/schema";
import { shardNameSchema } from "../shards/schema";

export const tenantSchema = z.strictObject({
  ...controlPlaneSchema.shape,
  nodeGroups: z
    .record(poolNameSchema, poolSchema)
    .default({})
    .describe("The pools by name. With none, there is one named md0 that has the role `ingress-nginx`."),
  addons: addonsSchema.prefault({}).describe("What is installed inside the tenant."),
  ring: field
    .text(field.dnsLabel)
    .optional()
    .describe("The ring with which `rollout` replaces its workers. It changes no object."),
  paused: z.boolean().default(false).describe("Have `rollout` skip this tenant. It changes no object."),
  shard: shardNameSchema
    .optional()
    .describe("The shard whose stack holds it, in place of the one that `platform.shards.count` gives. See `move`."),
});

export type TenantArgs = z.input<typeof tenantSchema>;
export type TenantSettings = z.output<typeof tenantSchema>;
