/** The fleet schema in the forms that editors and people read. */
import * as z from "zod";
import { fleetSchema } from "../../fleet/schema";

type JsonSchema = z.core.JSONSchema.JSONSchema;

export function editorSchema(): JsonSchema {
  const generated = z.toJSONSchema(fleetSchema, { io: "input", target: "draft-7" });
  return { ...generated, title: "talos-fleet fleet file", patternProperties: { "^x-": {} } };
}

const asSchema = (value: unknown) => (typeof value === "object" && value !== null ? (value as JsonSchema) : undefined);

function typeOf(schema: JsonSchema): string {
  if (schema.enum && schema.enum.length <= 8) return schema.enum.map((choice) => `\`${String(choice)}\``).join(", ");
  if (schema.anyOf) return "text or number";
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

export function referencePage(): string {
  const { platform, catalog, tenants } = editorSchema().properties as Record<string, JsonSchema>;
  const tenant = asSchema(tenants!.items)!;
  const pool = asSchema(asSchema(tenant.properties!.nodeGroups)!.additionalProperties);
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
    "Generated from the schema by `npm run generate`. [Fleet files](fleet-files.md) explains the format.\n",
    section("`platform`", platform),
    section("`catalog`", catalog),
    section("A tenant, in `tenants`", tenant, "nodeGroups"),
    section("A pool, in a tenant's `nodeGroups`", pool, "image"),
  ].join("\n");
}
