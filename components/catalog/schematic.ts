/** Computes the Image Factory's ID of a schematic without asking a factory. */
import * as z from "zod";
import * as field from "../base/checks/fields";
import { show } from "../base/checks/problems";
import { sha256 } from "../base/values/canonical";

/**
 * The ID is a hash of the factory's own YAML. Only text that its encoder writes without quotes is taken, since a
 * wrong guess at its quoting would give the ID of nothing.
 */
const unquoted: field.TextRule = (value) =>
  /^-?[A-Za-z][\w.,:=/+@-]{0,200}$/.test(value) &&
  !value.endsWith(":") &&
  !/^(y|n|yes|no|on|off|true|false|null)$/i.test(value)
    ? undefined
    : `${show(value)} would be quoted by the Image Factory, so its ID cannot be computed here. Give schematicID instead.`;

export const schematicSchema = z.strictObject({
  extensions: z
    .array(field.text(unquoted))
    .default([])
    .describe("Official extensions, such as siderolabs/qemu-guest-agent. Their order is part of the ID."),
  kernelArguments: z.array(field.text(unquoted)).default([]).describe("Extra kernel arguments, in order."),
});

export type Schematic = z.output<typeof schematicSchema>;

/** The document to post to a factory's `/schematics`, byte for byte as the factory hashes it. */
export function schematicDocument({ extensions, kernelArguments }: Schematic): string {
  const list = (depth: number, key: string, items: string[]) =>
    [`${key}:`, ...items.map((item) => `    - ${item}`)].map((line) => `${"    ".repeat(depth)}${line}\n`).join("");
  const body =
    (kernelArguments.length > 0 ? list(1, "extraKernelArgs", kernelArguments) : "") +
    (extensions.length > 0 ? `    systemExtensions:\n${list(2, "officialExtensions", extensions)}` : "");
  return body ? `customization:\n${body}` : "customization: {}\n";
}

export const schematicId = (schematic: Schematic): string => sha256(schematicDocument(schematic));
