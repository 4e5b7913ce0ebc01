import * as z from "zod";
import * as field from "../../base/checks/fields";
import { addonsSchema } from "../addons/schema";
import { controlPlaneSchema } from "../control-plane/schema";
import { maintenanceSchema } from "../maintenance/schema";
import { poolNameSchema, poolSchema } from "../pool/schema";
import { shardNameSchema } from "../shards/schema";

export const tenantSchema = z.strictObject({
  ...controlPlaneSchema.shape,
  nodeGroups: z
    .record(poolNameSchema, poolSchema)
    .default({})
    .describe(
      "The tenant's pools of workers, by name. A tenant that lists none gets one named md0, with the role `ingress-nginx`.",
    ),
  addons: addonsSchema.prefault({}).describe("What is installed inside the tenant."),
  ring: field
    .text(field.dnsLabel)
    .optional()
    .describe("The ring with which `rollout` replaces its workers. It changes no object."),
  paused: z.boolean().default(false).describe("Have `rollout` skip this tenant. It changes no object."),
  maintenance: maintenanceSchema.optional().describe("When `up` and `rollout` may disturb it. It changes no object."),
  shard: shardNameSchema
    .optional()
    .describe(
      "The stack that holds this tenant, instead of the one that `platform.shards.count` gives. Run `move` after changing it.",
    ),
});

export type TenantSettings = z.output<typeof tenantSchema>;
