import * as z from "zod";
import * as field from "../../base/checks/fields";

const ringSchema = z.strictObject({
  name: field.text(field.dnsLabel).describe("What its tenants give as their `ring`."),
  soak: field
    .text(field.durationOrZero)
    .optional()
    .describe("How long each of its waves must stay healthy. By default 10m."),
  maxTenants: field.count(1).optional().describe("The most tenants in one of its waves. By default 10."),
  maxInFlight: field
    .count(1)
    .optional()
    .describe("The most VMs that one of its waves replaces at one time. By default 20."),
});

export const ringsSchema = z
  .array(ringSchema)
  .max(100)
  .optional()
  .describe("The rings, in the order in which `rollout` takes them. A tenant may then name no other.");

export type Ring = z.output<typeof ringSchema>;
