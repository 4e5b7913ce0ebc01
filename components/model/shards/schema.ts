import * as z from "zod";
import * as field from "../../base/checks/fields";

export const shardName = field.matching(
  /^[a-z0-9](?:[a-z0-9-]{0,22}[a-z0-9])?$/,
  "the name of a shard. Use up to 24 lower-case letters, digits and hyphens, with no hyphen at either end",
);

export const shardNameSchema = field.textOrNumber(shardName);

export const shardsSchema = z.strictObject({
  count: z
    .int()
    .min(0)
    .max(10_000)
    .default(0)
    .describe(
      "The number of shards for the tenants that name no `shard`. With 0, those stay in the fleet's own stack.",
    ),
  namespace: field
    .text(field.dnsLabel)
    .default("default")
    .describe("Where `up` keeps the ConfigMap that tells `plan` which stacks are up to date."),
});
