import * as z from "zod";
import * as field from "../../base/checks/fields";
import { alsoSpelt } from "../../base/checks/spellings";
import { architectures, schematicIdProblem, talosVersionProblem } from "../talos/flavour";
import { bareSchematic, schematicSchema } from "../talos/schematic";

const checksum = field.matching(
  /^(md5:[0-9a-f]{32}|sha1:[0-9a-f]{40}|sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128})$/,
  "a checksum. Write md5, sha1, sha256 or sha512, a colon, and the whole digest in lower-case hex",
);

const nameBesideGolden = field.text(field.orEmpty(field.objectName)).optional();
const imageFactoryURL = field.text(field.orEmpty(field.httpUrl)).optional();
const storageClass = field.text(field.orEmpty(field.objectName)).optional();
const storage = field.textOrNumber(field.orEmpty(field.bytes)).optional();

export const goldenSchema = z.strictObject({
  alias: z
    .union([field.text(field.labelName), z.array(field.text(field.labelName))])
    .optional()
    .describe("A name, or a list of names, by which `talos.alias` picks this golden."),
  schematicID: field
    .text(schematicIdProblem)
    .optional()
    .describe("The Image Factory's ID of the schematic, which is the image's list of extensions and kernel arguments."),
  schematic: alsoSpelt(
    schematicSchema
      .optional()
      .describe(
        "The image's extensions and kernel arguments. Give this instead of `schematicID`, which is then computed from it.",
      ),
    bareSchematic,
  ),
  version: field.text(talosVersionProblem).describe("The Talos version, such as v1.13.6."),
  arch: z.enum(architectures).default("amd64").describe("The CPU architecture that the image is built for."),
  revision: field
    .count(1)
    .default(1)
    .describe("A golden cannot be edited. To grow or move one, list it again with a higher revision."),
  imageFactoryURL: imageFactoryURL.describe(
    "The Image Factory that this golden is imported from. It overrides the catalog's.",
  ),
  storageClass: storageClass.describe("The StorageClass of this golden. It overrides the catalog's."),
  storage: storage.describe("The size of this golden. It overrides the catalog's."),
  checksum: field
    .text(checksum)
    .optional()
    .describe("The hash of the compressed download, as `sha256:<hex>`. It needs CDI v1.65 or later."),
  certConfigMap: nameBesideGolden.describe(
    "The ConfigMap with the CA bundle for this golden's import. It overrides the catalog's.",
  ),
  secretRef: nameBesideGolden.describe(
    "The Secret with the login for this golden's import. It overrides the catalog's.",
  ),
  deprecatedAfter: field
    .text(field.date)
    .optional()
    .describe("The last day on which the policy pack `production` accepts this image."),
});

export const catalogSchema = z.strictObject({
  managed: z
    .boolean()
    .default(true)
    .describe("Create the golden images. With false, the catalog only describes images that something else owns."),
  namespace: field
    .text(field.dnsLabel)
    .optional()
    .describe("Where the goldens live. By default cozy-public on `cozystack`, else talos-images."),
  imageFactoryURL: imageFactoryURL.describe("Where goldens are imported from. By default https://factory.talos.dev."),
  storageClass: storageClass.describe(
    "The goldens' StorageClass. By default replicated on `cozystack`. Empty means the cluster's default class.",
  ),
  storage: storage.describe("The size of each golden. By default 6Gi."),
  certConfigMap: nameBesideGolden.describe("A ConfigMap in `namespace` with the CA bundle of a private mirror."),
  secretRef: nameBesideGolden.describe("A Secret in `namespace` with a private mirror's accessKeyId and secretKey."),
  cloneCompatible: z
    .array(z.array(field.text(field.objectName)).min(2))
    .default([])
    .describe("Groups of StorageClasses whose driver can clone from one to another."),
  cloneNamespaces: z
    .array(field.text(field.dnsLabel))
    .min(1)
    .optional()
    .describe("The namespaces that may clone the goldens. By default all."),
  images: z
    .array(goldenSchema)
    .optional()
    .describe("The golden images. By default one, with the default Talos version and extensions."),
});

export type CatalogArgs = z.input<typeof catalogSchema>;
export type CatalogSettings = z.output<typeof catalogSchema>;
