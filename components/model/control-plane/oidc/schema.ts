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
          name: field
            .text(field.orEmpty(field.objectName))
            .optional()
            .describe("The name of a Secret that holds the configuration under the key config.yaml."),
        })
        .prefault({})
        .describe("The Secret to read the configuration from, in place of `config`."),
    })
    .prefault({})
    .describe("The configuration of your own issuer. It is read only in mode `CustomConfig`."),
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
        role: z
          .enum(["admin", "view"])
          .describe("The user's rights: `admin` binds the role cluster-admin, and `view` the role view."),
      }),
    )
    .default([])
    .describe("The users who are given a role inside the tenant. In mode `None` nobody is."),
});

export type OidcSettings = z.output<typeof oidcSchema>;
