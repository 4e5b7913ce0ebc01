/** Computes the Image Factory's ID of a schematic without asking a factory. */
import * as z from "zod";
import * as field from "../../base/checks/fields";
import { show } from "../../base/checks/problems";
import { alsoSpelt, type Rewrite, type Spelling } from "../../base/checks/spellings";
import { sha256 } from "../../base/values/canonical";
import { isData, unlessEmpty } from "../../base/values/data";
import { canWriteKey, canWriteScalar, canWriteText, factoryYaml, inGoOrder } from "./factory-yaml";

/** A wrong guess at how the factory writes a value would give an ID that it does not know. */
const uncertain = (subject: string) =>
  `It is not certain how the Image Factory writes ${subject}, so the ID cannot be computed here. Give schematicID instead.`;

const text = () => field.text((value) => (canWriteText(value) ? undefined : uncertain(show(value))));

/** Its refusal does not quote it, since it may hold a credential. */
const privateText = () => field.text((value) => (canWriteText(value) ? undefined : uncertain("this text")));

/** Moves a map's keys up beside it. What is no map stays, and is refused. */
function lift(map: Rewrite, key: string, names: Readonly<Record<string, string>> = {}): void {
  const inner = map.get(key);
  if (inner !== null && !isData(inner)) return;
  for (const name of Object.keys(inner ?? {}))
    map.move([key, name], [Object.hasOwn(names, name) ? names[name]! : name]);
  map.remove(key);
}

/** The factory's own document. Only its two lists have other names here. */
const factoryForm: Spelling = (schematic) => {
  lift(schematic, "customization");
  lift(schematic, "systemExtensions", { officialExtensions: "extensions" });
  schematic.move(["extraKernelArgs"], ["kernelArguments"]);
};

/** The factory's document, pasted into a catalog's entry itself. */
export const bareSchematic: Spelling = (entry) => {
  for (const key of ["customization", "overlay"]) entry.move([key], ["schematic", key]);
};

export const schematicSchema = z.strictObject({
  extensions: alsoSpelt(
    z
      .array(text())
      .default([])
      .describe("Official extensions, such as siderolabs/qemu-guest-agent. Their order is part of the ID."),
    factoryForm,
  ),
  kernelArguments: z.array(text()).default([]).describe("Extra kernel arguments, in order."),
  meta: z
    .array(
      z.strictObject({
        key: z.int().min(0).max(255).default(0).describe("The entry's key in the META partition, such as 0x0a."),
        value: privateText().default("").describe("The value that is stored under that key."),
      }),
    )
    .optional()
    .describe("The first contents of the META partition."),
  bootloader: z
    .enum(["none", "dual-boot", "sd-boot", "grub"])
    .optional()
    .describe("The bootloader that the image is built with."),
  secureboot: z
    .strictObject({
      enrollKeys: z
        .enum(["", "off", "manual", "if-safe", "force"])
        .optional()
        .describe("Whether and when the Secure Boot keys are enrolled in the firmware."),
      includeWellKnownCertificates: z.boolean().optional().describe("Enrol the well-known UEFI certificates too."),
    })
    .optional()
    .describe("The settings for a Secure Boot image."),
  diskImage: z
    .strictObject({ sectorSize: field.count().optional().describe("The size of the disk's sectors, in bytes.") })
    .optional()
    .describe("The settings for the layout of the disk image."),
  embeddedMachineConfiguration: privateText()
    .optional()
    .describe("A machine config that the factory builds into the image. talos-fleet uses it only to compute the ID."),
  overlay: z
    .strictObject({
      image: text().default("").describe("The overlay's image, such as siderolabs/sbc-raspberrypi."),
      name: text().default("").describe("The name of the overlay in that image."),
      options: z
        .record(
          field.text((key) => (canWriteKey(key) ? undefined : uncertain(show(key)))),
          z.unknown().refine(canWriteScalar, uncertain("this value")),
        )
        .optional()
        .describe("Its options, each a text, a whole number or a switch."),
    })
    .optional()
    .describe("An overlay, which adds the firmware and bootloader of a single-board computer."),
  owner: text().optional().describe("The user that an enterprise factory records in the schematic."),
});

export type Schematic = z.output<typeof schematicSchema>;

/** Go leaves out a struct of which every field is empty. */
const unlessBlank = <T extends object>(struct: T) => (Object.values(struct).some(Boolean) ? struct : undefined);

/** The document to post to a factory's `/schematics`, byte for byte as the factory hashes it. */
export function schematicDocument(schematic: Schematic): string {
  const { overlay, secureboot, bootloader } = schematic;
  const options = unlessEmpty(inGoOrder(overlay?.options ?? {}));
  // The order is that of the fields of the factory's structs.
  return factoryYaml({
    owner: schematic.owner || undefined,
    overlay: unlessBlank({ image: overlay?.image, name: overlay?.name, options }),
    customization: {
      embeddedMachineConfiguration: schematic.embeddedMachineConfiguration || undefined,
      extraKernelArgs: unlessEmpty(schematic.kernelArguments),
      meta: unlessEmpty(schematic.meta?.map(({ key, value }) => ({ key, value }))),
      systemExtensions: unlessBlank({ officialExtensions: unlessEmpty(schematic.extensions) }),
      bootloader: bootloader === "none" ? undefined : bootloader,
      secureboot: unlessBlank({
        enrollKeys: secureboot?.enrollKeys || undefined,
        includeWellKnownCertificates: secureboot?.includeWellKnownCertificates || undefined,
      }),
      diskImage: unlessBlank({ sectorSize: schematic.diskImage?.sectorSize || undefined }),
    },
  });
}

export const schematicId = (schematic: Schematic): string => sha256(schematicDocument(schematic));
