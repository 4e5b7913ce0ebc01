/**
 * Writes generated-inputs.ts: the arguments' types once more, with Outputs where the components take them. The plain
 * types stay as they are, because programs also read values of those types.
 */
import * as z from "zod";
import type { Path } from "../../base/checks/problems";
import { type ArgumentKind, Late, ruleAt } from "../../runtime/late/rules";
import { argsSource, comment, Declarations, defaultOf, header, type JsonSchema, rootSchemas } from "./source";

/** Each type that is written, and where its keys are among a component's arguments. */
const roots = {
  Platform: ["tenant", ["platform"]],
  Pool: ["pool", []],
  Tenant: ["tenant", []],
} satisfies Partial<Record<keyof typeof rootSchemas, [ArgumentKind, Path]>>;

class InputTypes {
  constructor(
    private readonly kind: ArgumentKind,
    private readonly plain: Declarations,
  ) {}

  /** The name that generated.ts has for the type. */
  private plainType(schema: JsonSchema, path: Path): string {
    return this.plain.typeOf(schema, "", `.${path.join(".")}`).replace(/\b\w+Args\b/g, "args.$&");
  }

  typeOf(schema: JsonSchema, path: Path): string {
    const rule = ruleAt(this.kind, path);
    if (typeof rule === "string") return this.plainType(schema, path);
    const written = this.writtenOut(schema, path);
    return rule instanceof Late && written !== "unknown" ? `Input<${written}>` : written;
  }

  private writtenOut(schema: JsonSchema, path: Path): string {
    if (path.join() === "nodeGroups") return "Record<string, PoolInputs>";
    const element = (of: unknown) => this.typeOf(of as JsonSchema, [...path, "*"]);
    if (schema.type === "array") return `(${element(schema.items)})[]`;
    if (schema.properties) return this.fields(schema, path);
    return schema.type === "object"
      ? `Record<string, ${element(schema.additionalProperties)}>`
      : this.plainType(schema, path);
  }

  private fields(schema: JsonSchema, path: Path): string {
    const fields = Object.entries(schema.properties as Record<string, JsonSchema>).map(([key, field]) => {
      const rule = ruleAt(this.kind, [...path, key]);
      const notes = [
        field.description!,
        ...(typeof rule === "string" ? [`It takes no Output, because ${rule}.`] : []),
        ...(rule instanceof Late && rule.maybeSecret ? ["It may be a secret."] : []),
      ].join(" ");
      const type = this.typeOf(field, [...path, key]);
      if (schema.required?.includes(key)) return `${comment(notes)}\n"${key}": ${type};`;
      return `${comment(notes, `@default ${defaultOf(field)}`)}\n"${key}"?: ${type} | undefined;`;
    });
    if (schema.additionalProperties) fields.push("[key: string]: unknown;");
    return `{\n${fields.join("\n")}\n}`.replace(/^"(\w+)"(?=\??:)/gm, "$1");
  }
}

/** The text of generated-inputs.ts, before Prettier. */
export function inputsSource(): string {
  const plain = new Declarations();
  argsSource(rootSchemas, plain);
  const types = Object.entries(roots).map(([name, [kind, path]]) => {
    const schema = z.toJSONSchema(rootSchemas[name as keyof typeof roots], { io: "input" });
    const summary = comment(`The keys of \`${name}Args\`, with an Output allowed wherever one can be taken.`);
    return `${summary}\nexport type ${name}Inputs = ${new InputTypes(kind, plain).typeOf(schema, path)};`;
  });
  const imports = 'import type { Input } from "@pulumi/pulumi";\nimport type * as args from "./generated";';
  return [`${header}\n${imports}`, ...types].join("\n\n");
}
