/** The fleet schema in the forms that editors and people read. */
import * as z from "zod";
import { fleetSchema } from "./schema";

type JsonSchema = z.core.JSONSchema.JSONSchema;

const asSchema = (value: unknown) => (typeof value === "object" && value !== null ? (value as JsonSchema) : undefined);

function generate() {
  const whole = z.toJSONSchema(fleetSchema, { io: "input", target: "draft-7" });
  const { platform, catalog, classes, tenants } = whole.properties as Record<string, JsonSchema>;
  const tenant = asSchema(tenants!.items)!;
  const nodeGroups = asSchema(tenant.properties!.nodeGroups)!;
  return { whole, platform, catalog, tenant, nodeGroups, tenantClass: asSchema(classes!.additionalProperties)! };
}

export function editorSchema(): JsonSchema {
  const { whole, nodeGroups, tenantClass } = generate();
  // No check meets a dropped pool, as classes are merged first.
  const dropped = { const: false, description: "Drops the pool of this name that a class gives." };
  nodeGroups.additionalProperties = { anyOf: [asSchema(nodeGroups.additionalProperties)!, dropped] };
  for (const key of Object.keys(tenantClass.properties!).filter((each) => each !== "class")) {
    tenantClass.properties![key] = { $ref: `#/properties/tenants/items/properties/${key}` };
  }
  return { ...whole, title: "talos-fleet fleet file", patternProperties: { "^x-": {} } };
}

function typeOf(schema: JsonSchema): string {
  if (schema.enum && schema.enum.length <= 8)
    return schema.enum.map((choice) => `\`${String(choice) || '""'}\``).join(", ");
  if (schema.anyOf) return [...new Set(schema.anyOf.map(typeOf))].join(" or ");
  if (Array.isArray(schema.type)) return schema.type.map((type: JsonSchema["type"]) => typeOf({ type })).join(" or ");
  const names: Record<string, string> = { string: "text", integer: "whole number", boolean: "switch", object: "map" };
  return schema.type === "array" ? "list" : (names[String(schema.type)] ?? String(schema.type));
}

/** One table row for each key below a schema. `[]` stands for a list's items and `*` for a map's names. */
function rows(schema: JsonSchema | undefined, path: string, skipped: readonly string[]): string[] {
  if (!schema) return [];
  if (schema.type === "array") return rows(asSchema(schema.items), `${path}[]`, skipped);
  if (!schema.properties) return rows(asSchema(schema.additionalProperties), `${path}.*`, skipped);
  return Object.entries(schema.properties).flatMap(([key, value]) => {
    const child = asSchema(value)!;
    const name = path ? `${path}.${key}` : key;
    const given = JSON.stringify(child.default) as string | undefined;
    const usual = schema.required?.includes(key) ? "required" : given && given !== "{}" ? `\`${given}\`` : "";
    const row = `| \`${name}\` | ${typeOf(child)} | ${usual} | ${child.description ?? ""} |`;
    return [row, ...(skipped.includes(name) ? [] : rows(child, name, skipped))];
  });
}

const terms = ["DataStore", "flavour", "golden", "schematic", "shard", "signer", "stamp", "substrate"];

export function referencePage(): string {
  const { whole, platform, catalog, tenant, nodeGroups } = generate();
  const pool = asSchema(nodeGroups.additionalProperties);
  const section = (title: string, schema: JsonSchema | undefined, ...skipped: string[]) =>
    [
      `## ${title}`,
      "",
      "| Key | Type | Default | Meaning |",
      "| --- | --- | --- | --- |",
      ...rows(schema, "", skipped),
      "",
    ].join("\n");
  return [
    "# Fleet file reference\n",
    "`npm run generate` writes this page from the schema. [Fleet files](fleet-files.md) explains the format.\n",
    `The glossary defines these terms: ${terms.map((term) => `[${term}](../glossary.md#${term.toLowerCase()})`).join(", ")}.\n`,
    section("A file", whole, ...Object.keys(whole.properties!)),
    section("`platform`", platform),
    section("`catalog`", catalog),
    section("A tenant, in `tenants`", tenant, "nodeGroups"),
    "A [class](classes.md) takes the same keys, except `name` and `namespace`.\n",
    section("A pool, in a tenant's `nodeGroups`", pool, "image"),
  ].join("\n");
}
