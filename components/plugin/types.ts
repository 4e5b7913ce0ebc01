/** Turns the schemas of fleet keys into the types of a Pulumi package. */
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import type { Path } from "../base/checks/problems";
import { argsSource, Declarations, defaultOf, type JsonSchema, rootSchemas } from "../resources/args/source";
import { type ArgumentKind, Late, ruleAt } from "../runtime/late/rules";

export const packageName = "talos-fleet";

export const tokenOf = (name: string): string => `${packageName}:index:${name}`;

export interface TypeSpec {
  readonly type?: string;
  readonly $ref?: string;
  readonly items?: TypeSpec;
  readonly additionalProperties?: TypeSpec;
  readonly oneOf?: readonly TypeSpec[];
  /** Whether an SDK refuses an Output here. */
  readonly plain?: true;
}

/** It has no `default`: an SDK would fill that in, and so override a class or a pool's stamp. */
export interface PropertySpec extends TypeSpec {
  readonly description: string;
  readonly secret?: true;
  readonly language?: { readonly csharp: { readonly name: string } };
}

export interface Fields {
  readonly properties: Record<string, PropertySpec>;
  readonly required: readonly string[];
}

export interface ObjectSpec extends Fields {
  readonly type: "object";
  readonly description: string;
}

export const typeRef = (name: string): TypeSpec => ({ $ref: `#/types/${tokenOf(name)}` });

const anything: TypeSpec = { $ref: "pulumi.json#/Any" };

/** Where a value is among the arguments of a component. */
export interface Place {
  readonly kind: ArgumentKind;
  readonly path: Path;
  /** The name for a type here, if TypeScript's arguments have none like it. */
  readonly name: string;
}

const pascalCase = (key: string) => key.replace(/(?:^|\W)(\w?)/g, (_, letter: string) => letter.toUpperCase());

const below = ({ kind, path, name }: Place, key: string): Place => ({
  kind,
  path: [...path, key],
  name: name + pascalCase(key),
});

const choicesOf = (schema: JsonSchema): JsonSchema[] =>
  schema.anyOf?.flatMap(choicesOf) ??
  (Array.isArray(schema.type) ? schema.type.map((type) => ({ ...schema, type })) : [schema]);

const holdsFields = (schema: JsonSchema): boolean =>
  schema.type === "object" || (schema.type === "array" && choicesOf(schema.items as JsonSchema).some(holdsFields));

function documentation(field: JsonSchema, required: boolean, place: Place): string {
  const rule = ruleAt(place.kind, place.path);
  // Inside a value that is plain as a whole, its own description has the reason.
  const isFirstPlain = typeof rule === "string" && typeof ruleAt(place.kind, place.path.slice(0, -1)) !== "string";
  return [
    field.description,
    field.enum && `One of ${field.enum.map((choice) => `\`${JSON.stringify(choice)}\``).join(", ")}.`,
    isFirstPlain && `It takes no Output, because ${rule}.`,
    rule instanceof Late && rule.maybeSecret && "It may be a secret.",
    !required && `Default: ${defaultOf(field)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** A type that takes Outputs in one place and none in another is two types here. These name the second. */
const secondNames: Record<string, string> = { Toleration: "PoolToleration", TenantOidcUser: "AdoptedOidcUser" };

/** Collects the object types. Each has the name of its twin in TypeScript, less `Args`, which every SDK adds again. */
export class Types {
  readonly objects: Record<string, ObjectSpec> = {};
  private readonly twins = new Declarations();

  constructor() {
    argsSource(rootSchemas, this.twins);
  }

  /** The keys of an object's schema, as the properties of a component or of a type. */
  fieldsOf(schema: z.ZodType, place: Place): Fields {
    return this.fields(z.toJSONSchema(schema, { io: "input" }), place);
  }

  of(schema: z.ZodType, place: Place): TypeSpec {
    return this.type(z.toJSONSchema(schema, { io: "input" }), place);
  }

  /** A type that no schema of fleet keys describes. */
  declare(name: string, description: string, fields: Fields): TypeSpec {
    this.objects[tokenOf(name)] = { type: "object", description, ...fields };
    return typeRef(name);
  }

  private fields(schema: JsonSchema, place: Place): Fields {
    const required = schema.required ?? [];
    const properties = Object.entries(schema.properties as Record<string, JsonSchema>).map(([key, field]) => {
      const at = below(place, key);
      const description = documentation(field, required.includes(key), at);
      // The .NET generator would leave a hyphen in the member's name.
      const renamed = /\W/.test(key) && { language: { csharp: { name: pascalCase(key) } } };
      return [key, { ...this.type(field, at), description, ...renamed }] as const;
    });
    return { properties: Object.fromEntries(properties), required };
  }

  private type(schema: JsonSchema, place: Place): TypeSpec {
    const shape = this.shape(schema, place);
    return ruleAt(place.kind, place.path) instanceof Late ? shape : { ...shape, plain: true };
  }

  private shape(schema: JsonSchema, place: Place): TypeSpec {
    const choices = choicesOf(schema);
    if (choices.length > 1) return this.union(choices, place);
    const element = (of: unknown) => this.type(of as JsonSchema, below(place, "*"));
    if (schema.type === "array") return { type: "array", items: element(schema.items) };
    if (schema.properties) return this.object(schema, place);
    if (schema.type === "object") return { type: "object", additionalProperties: element(schema.additionalProperties) };
    return typeof schema.type === "string" ? { type: schema.type } : anything;
  }

  private union(choices: readonly JsonSchema[], place: Place): TypeSpec {
    // Python would not translate the keys of an object in a union, so it takes them as a fleet file spells them.
    if (choices.some(holdsFields)) return anything;
    const distinct = [...new Map(choices.map((choice) => [choice.type, choice])).values()];
    if (distinct.length === 1) return this.shape(distinct[0]!, place);
    return { oneOf: distinct.map((choice) => this.type(choice, place)) };
  }

  private object(schema: JsonSchema, place: Place): TypeSpec {
    const path = place.path.filter((key) => key !== "*").join(".");
    const twin = this.twins.typeOf(schema, place.name, path).replace(/Args$/, "");
    const fields = this.fields(schema, place);
    for (const name of [twin, secondNames[twin] ?? twin]) {
      const known = this.objects[tokenOf(name)];
      if (!known) return this.declare(name, `The keys of \`${path}\`.`, fields);
      if (isDeepStrictEqual(known.properties, fields.properties)) return typeRef(name);
    }
    throw new Error(`${twin} takes other Outputs at ${path} than elsewhere. Give it a name in secondNames.`);
  }
}
