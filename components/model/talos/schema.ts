/** The `talos` keys, which a cluster sets and any of its pools may set again. */
import * as z from "zod";
import * as field from "../../base/checks/fields";
import { refusedKeys } from "../../base/checks/shape";
import { alsoSpelt, type Spelling } from "../../base/checks/spellings";
import { patchesSchema } from "../patches/schema";
import { mirrorsSchema } from "../platform/registries";
import { mirrorDocuments } from "../platform/registry-spellings";
import { schematicIdProblem, talosVersionProblem } from "./flavour";

const schematicRemedy =
  "A schematic goes under catalog.images[].schematic. Put it there, and give its ID here as schematicID.";

/** For the maps in which people look for `alias`. */
export const misplacedAlias = {
  alias: "An alias goes under talos. Write talos: {alias: NAME} on the pool, the tenant or the class.",
};

export const talosSchema = z
  .strictObject({
    alias: field
      .optionalText(field.labelName)
      .describe("The `alias` of a golden in the catalog, in place of `version` and `schematicID`."),
    version: field.optionalText(talosVersionProblem).describe("The Talos version. By default v1.13.6."),
    schematicID: field
      .optionalText(schematicIdProblem)
      .describe("The Image Factory schematic. By default the one with the QEMU guest agent alone."),
    imageFactoryURL: field
      .optionalText(field.httpUrl)
      .describe(
        "The Image Factory that boot disks are imported from. An empty value means https://factory.talos.dev. By default the platform's default when the pool was created.",
      ),
    installerRepository: field
      .optionalText(field.repository)
      .describe(
        "The repository of the installer image. An empty value means factory.talos.dev/installer. By default the platform's default when the pool was created.",
      ),
    registryMirrors: alsoSpelt(
      mirrorsSchema
        .optional()
        .describe("The workers' registry mirrors, which replace all of the platform's. `{}` means no mirrors."),
      mirrorDocuments("registryMirrors"),
    ),
    patches: patchesSchema,
  })
  .register(refusedKeys, { schematic: schematicRemedy, customization: schematicRemedy });

/** Cozystack's chart once took a tenant's mirrors from a Secret of containerd's files. */
export const containerdSecret: Spelling = (tenant) => {
  const key = "useCustomSecretForPatchContainerd";
  if (tenant.get(key) === undefined) return;
  const remedy = "Give any mirrors in talos.registryMirrors, and remove it.";
  tenant.at(key).warn("earlier-key", `Cozystack's chart has dropped this key, and no such Secret is read. ${remedy}`);
  tenant.remove(key);
};

export type TalosSettings = z.output<typeof talosSchema>;
