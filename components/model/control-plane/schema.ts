import * as z from "zod";
import * as field from "../../base/checks/fields";
import { refusedKeys } from "../../base/checks/shape";
import { alsoSpelt } from "../../base/checks/spellings";
import { isAddress } from "../../base/values/network";
import { clusterSchema } from "../cluster/schema";
import {
  auditSchema,
  companionFlags,
  encryptionSchema,
  exposureFields,
  placementSchema,
  underControlPlane,
} from "../platform/control-plane-schema";
import { imagesSchema } from "../platform/images";
import { extrasFields } from "./extras";
import { oidcSchema } from "./oidc/schema";
import { sizeFields } from "./resources";
import { kamajiControlPlane } from "./spellings";

const smallContainer = (purpose: string) => z.strictObject(sizeFields("t1.micro")).prefault({}).describe(purpose);

const companion = (purpose: string) =>
  z
    .strictObject({ ...sizeFields("t1.micro"), ...companionFlags })
    .prefault({})
    .describe(purpose);

const extraName: field.TextRule = (value) =>
  isAddress(value) ? undefined : /^[\d.]+$/.test(value) ? field.ipAddress(value) : field.dnsName(value);

const dataStoreName = field.text(field.matching(/^\w{1,253}$/, "a schema name. Use letters, digits and underscores"));

/** A cluster without its workers. */
export const controlPlaneSchema = z.strictObject({
  ...clusterSchema.shape,
  deletionProtection: z.boolean().default(true).describe("Refuse to delete the tenant. Lift it in a run of its own."),
  deleteVolumes: z
    .boolean()
    .default(false)
    .describe("When the tenant is deleted, delete its data volumes too. Otherwise they are listed and kept."),
  host: field
    .text(field.orEmpty(field.hostName))
    .optional()
    .describe("The public name of the tenant's API. By default `<name>.<platform host>`."),
  controlPlane: alsoSpelt(
    z
      .strictObject({
        replicas: field.count().default(2).describe("The number of control-plane pods."),
        apiServer: z
          .strictObject({ ...sizeFields("c1.medium"), ...extrasFields })
          .prefault({})
          .describe("The API server's size, flags and volumes."),
        controllerManager: companion("The controller manager's size and flags."),
        scheduler: companion("The scheduler's size and flags."),
        konnectivity: z
          .strictObject({
            server: smallContainer("The size of Konnectivity's server, which runs beside the API server."),
          })
          .prefault({})
          .describe("Konnectivity is the tunnel by which the API server reaches kubelets, pods and webhooks."),
        placement: placementSchema,
        audit: auditSchema,
        exposure: z
          .strictObject({
            ...exposureFields,
            extraNames: z
              .array(field.text(extraName))
              .optional()
              .describe("More names and addresses for the API's certificate. The names are served as `host` is."),
          })
          .optional()
          .describe("How the API is reached from outside. Each key replaces the platform's."),
      })
      .register(refusedKeys, {
        certSANs: "More names for the API's certificate go under exposure.extraNames. Move them.",
      })
      .prefault({})
      .describe("The tenant's control plane, which Kamaji runs as pods on the management cluster."),
    kamajiControlPlane,
    underControlPlane,
  ),
  encryption: encryptionSchema,
  oidc: oidcSchema.prefault({}).describe("How people log in to the tenant."),
  images: imagesSchema
    .prefault({})
    .describe("Images that this tenant runs in place of the platform's and the built-in ones."),
  adopted: z
    .strictObject({
      dataStoreSchema: dataStoreName.optional().describe("The live control plane's schema. Absent if it sets none."),
      dataStoreUsername: dataStoreName.optional().describe("The live control plane's user. Absent if it sets none."),
      bootstrapGeneration: field.count(1).default(1).describe("The generation of the live bootstrap token."),
      talosGeneration: field.count(1).default(1).describe("The generation of the live Talos token."),
      oidcUsers: oidcSchema.shape.users.describe(
        "Those to whom Cozystack gave a binding of their own. It is kept empty, so that `oidc.users` alone decides.",
      ),
    })
    .optional()
    .describe("Present on a tenant that ran before this stack knew it. Its secrets are then read from the cluster."),
});

export type ControlPlaneSettings = z.output<typeof controlPlaneSchema>;
