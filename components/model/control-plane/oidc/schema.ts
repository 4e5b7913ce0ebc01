import * as z from "zod";
import * as field from "../../../base/checks/fields";

export const oidcSchema = z.strictObject({
  mode: z
    .enum(["None", "System", "CustomConfig"])
    .default("None")
    .describe("`System` uses the platform's Keycloak, and `CustomConfig` an issuer of your own."),
  customConfig: z
    .strictObject({
      config: field.anyText().optional().describe("An AuthenticationConfiguration, as YAML text."),
      secretRef: z
        .strictObject({
          name: field.text(field.orEmpty(field.objectName)).optional().describe("A Secret with the key config.yaml."),
        })
        .prefault({})
        .describe("In place of `config`."),
    })
    .prefault({})
    .describe("Read only in mode `CustomConfig`."),
  mapUID: z
    .boolean()
    .optional()
    .describe(
      "In mode `System`, give each user the claim `sub` as a UID. By default on, unless release 0.1.0 created the tenant.",
    ),
  users: z
    .array(
      z.strictObject({
        email: field.text(field.oneLine).describe("The user's name, as the issuer's username claim gives it."),
        role: z.enum(["admin", "view"]).describe("`admin` for cluster-admin, or `view`."),
      }),
    )
    .default([])
    .describe("Who has access. In mode `None` nobody has."),
});

export type OidcSettings = z.output<typeof oidcSchema>;
