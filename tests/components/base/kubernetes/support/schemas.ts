/** Compares the types under `groups/` with the schemas of CRDs. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { loadAll } from "js-yaml";
import ts from "typescript";
import { compile, typesFolder } from "./compiler";

export const groupsFolder = join(typesFolder, "groups");

/** The schemas of the CRDs in a folder, by API version and kind. */
export function schemasIn(folder) {
  const definitions = readdirSync(folder)
    .filter((file) => file.endsWith(".yaml"))
    .flatMap((file) => loadAll(readFileSync(join(folder, file), "utf8")))
    .filter((document) => document?.kind === "CustomResourceDefinition");
  return new Map(
    definitions.flatMap(({ spec }) =>
      spec.versions.map(({ name, schema }) => [`${spec.group}/${name} ${spec.names.kind}`, schema.openAPIV3Schema]),
    ),
  );
}

/** For each type that declares an API version and a kind, a function that lists where it departs from a schema. */
export function declaredKinds(texts = {}) {
  const files = readdirSync(groupsFolder).map((file) => join(groupsFolder, file));
  const program = compile(files, texts);
  const checker = program.getTypeChecker();
  const literalAt = (type, key) => type.getProperty(key) && checker.getTypeOfSymbol(type.getProperty(key)).value;
  const types = files
    .flatMap((file) => checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file))))
    .map((symbol) => checker.getDeclaredTypeOfSymbol(symbol))
    .filter((type) => literalAt(type, "apiVersion") && literalAt(type, "kind"));
  return new Map(
    types.map((type) => [
      `${literalAt(type, "apiVersion")} ${literalAt(type, "kind")}`,
      (schema) => [...departures(checker, type, schema, [], true)],
    ]),
  );
}

const isOurs = (property) => property.declarations[0].getSourceFile().fileName.startsWith(typesFolder);

/** Kubernetes declares no fields for the metadata of an object that is embedded whole. */
const text = { type: "string" };
const textMap = { type: "object", additionalProperties: text };
const metadataSchema = {
  type: "object",
  properties: { name: text, namespace: text, labels: textMap, annotations: textMap },
};

function jsonTypeOf(checker, type) {
  if (type.flags & ts.TypeFlags.StringLike) return "string";
  if (type.flags & ts.TypeFlags.NumberLike) return "number";
  if (type.flags & ts.TypeFlags.BooleanLike) return "boolean";
  if (type.flags & (ts.TypeFlags.Unknown | ts.TypeFlags.Any)) return "anything";
  return checker.isArrayType(type) ? "array" : "object";
}

function jsonTypesIn(schema) {
  if (schema["x-kubernetes-int-or-string"]) return ["number", "string"];
  return [schema.type === "integer" ? "number" : (schema.type ?? "anything")];
}

/**
 * @param ours False inside a type from `kubernetes-types`, which has no enums and writes quantities as text. It may be
 *   narrower than the schema in type and wider in values, but its fields must still exist.
 */
function* departures(checker, type, schema, path, ours) {
  const say = (problem) => `${path.join(".")} ${problem}`;
  const members = (type.isUnion() ? type.types : [type]).filter(({ flags }) => !(flags & ts.TypeFlags.Undefined));
  const declared = [...new Set(members.map((member) => jsonTypeOf(checker, member)))].sort();
  const real = jsonTypesIn(schema);
  if (real[0] === "anything") {
    const values = checker.getIndexTypeOfType(members[0], ts.IndexKind.String) ?? members[0];
    if (ours && jsonTypeOf(checker, values) !== "anything") yield say("has no schema to be checked against");
    return;
  }
  if (ours ? declared.join() !== real.join() : declared.some((name) => !real.includes(name))) {
    return yield say(`is ${real.join(" or ")}, not ${declared.join(" or ")}`);
  }
  for (const member of members) {
    const name = jsonTypeOf(checker, member);
    if (name === "array") yield* departures(checker, checker.getTypeArguments(member)[0], schema.items, path, ours);
    else if (name === "object") yield* fieldDepartures(checker, member, schema, path, ours);
    else if (ours && schema.enum && !schema.enum.includes(member.value)) {
      yield say(`is one of ${schema.enum.join(", ")}, not ${checker.typeToString(member)}`);
    }
  }
}

function* fieldDepartures(checker, type, given, path, ours) {
  const schema = path.at(-1) === "metadata" && !given.properties ? metadataSchema : given;
  const values = checker.getIndexTypeOfType(type, ts.IndexKind.String);
  if (values && !(values.flags & ts.TypeFlags.Never)) {
    if (!schema.additionalProperties) yield `${path.join(".")} has fixed fields, and is no map`;
    else yield* departures(checker, values, schema.additionalProperties, [...path, "*"], ours);
  }
  for (const property of checker.getPropertiesOfType(type)) {
    const { name } = property;
    if (path.length === 0 && ["apiVersion", "kind"].includes(name)) continue;
    const at = [...path, name];
    const field = schema.properties?.[name] ?? schema.additionalProperties;
    if (!field) {
      yield `${at.join(".")} is not in the CRD`;
      continue;
    }
    // Code reads a required field without looking, so the API server must guarantee it.
    const guaranteed = schema.required?.includes(name) || field.default !== undefined;
    const own = isOurs(property);
    // CRDs keep only the few fields of ObjectMeta that a template can use.
    if (!own && name === "metadata") continue;
    if (own && !guaranteed && !(property.flags & ts.SymbolFlags.Optional)) yield `${at.join(".")} may be absent`;
    yield* departures(checker, checker.getTypeOfSymbol(property), field, at, own);
  }
}
