/**
 * The messages of Pulumi's analyzer protocol (proto/pulumi/analyzer.proto), with only the fields that we use. Properties
 * are declared as bytes, so that those which no rule reads are never decoded.
 */
import { parse, type Type } from "protobufjs";
import { type Data, isData, sortedEntries } from "../../components/base/values/data";
import { unknown } from "../objects/field";

const { root } = parse(`
  syntax = "proto3";
  message Empty {}
  message Struct { map<string, Value> fields = 1; }
  message List { repeated Value values = 1; }
  message Value {
    oneof kind { int32 none = 1; double number = 2; string text = 3; bool flag = 4; Struct struct = 5; List list = 6; }
  }

  message Provider { string urn = 3; }
  message Resource { string type = 1; bytes properties = 2; string urn = 3; Provider provider = 6; }
  message Resources { repeated Resource resources = 1; }
  message Diagnostic {
    string policyName = 1; string policyPackName = 2; string description = 4; string message = 5;
    int32 enforcementLevel = 7; string urn = 8;
  }
  message Verdict { repeated Diagnostic diagnostics = 2; }

  message Schema { bytes properties = 1; }
  message PolicyInfo { string name = 1; int32 enforcementLevel = 5; Schema configSchema = 6; }
  message Info { string name = 1; repeated PolicyInfo policies = 3; bool supportsConfig = 5; }
  message PolicyConfig { int32 enforcementLevel = 1; bytes properties = 2; }
  message Config { map<string, PolicyConfig> policyConfig = 1; }
`);

/** By their numbers in the protocol. */
export const levels = ["advisory", "mandatory", "disabled", "remediate"] as const;

export interface Diagnostic {
  readonly policyName: string;
  readonly policyPackName: string;
  readonly description: string;
  readonly message: string;
  readonly enforcementLevel: number;
  readonly urn?: string;
}

export interface Messages {
  Empty: object;
  Resource: { type: string; properties: Uint8Array; urn: string; provider: { urn: string } | null };
  Resources: { resources: Messages["Resource"][] };
  Verdict: { diagnostics: Diagnostic[] };
  Info: {
    name: string;
    policies: { name: string; enforcementLevel: number; configSchema: { properties: Uint8Array } }[];
    supportsConfig: boolean;
  };
  Config: { policyConfig: Record<string, { enforcementLevel: number; properties: Uint8Array }> };
}

interface Struct {
  readonly fields: Record<string, Value>;
}

/** It has one of these as its own property, and inherits a default for each of the others. */
interface Value {
  readonly none?: 0;
  readonly number?: number;
  readonly text?: string;
  readonly flag?: boolean;
  readonly struct?: Struct;
  readonly list?: { readonly values: Value[] };
}

const typeOf = (name: keyof Messages | "Struct"): Type => root.lookupType(name);

export const encode = <Name extends keyof Messages>(name: Name, message: Messages[Name]): Buffer =>
  Buffer.from(typeOf(name).encode(message).finish());

export const decode = <Name extends keyof Messages>(name: Name, bytes: Uint8Array): Messages[Name] =>
  typeOf(name).decode(bytes) as unknown as Messages[Name];

/** What the engine sends for a boolean, number, string, list, asset, archive or object that is not known yet. */
const unknowns = new Set([
  "1c4a061d-8072-4f0a-a4cb-0ff528b18fe7",
  "3eeb2bf0-c639-47a8-9e75-3b44932eb421",
  "04da6b54-80e4-46f7-96ec-b56ff0331ba9",
  "6a19a0b0-7e62-4c92-b797-7f8e31da9cc2",
  "030794c1-ac77-496b-92df-f27374a8bd58",
  "e48ece36-62e2-4504-bad9-02848725956a",
  "dd056dcd-154b-4c76-9bd3-c8f88648b5ff",
]);

/** A secret is a map with this entry, and its content under `value`. */
const [signatureKey, secretSignature] = ["4dabf18193072939515e22adb298388d", "1b47061264138c4ac30d75fd1eb44270"];

/** The engine sends keys in any order, which must not show in a message. */
const dataOf = ({ fields }: Struct): Data =>
  Object.fromEntries(sortedEntries(fields).map(([key, value]) => [key, plain(value)]));

function plain(value: Value): unknown {
  const { text, struct, list, number, flag } = { ...value };
  if (text !== undefined) return unknowns.has(text) ? unknown : text;
  if (list) return list.values.map(plain);
  if (!struct) return number ?? flag ?? null;
  const data = dataOf(struct);
  return data[signatureKey] === secretSignature ? data.value : data;
}

/** With secrets revealed, and a marker for each unknown value. */
export const readProperties = (bytes: Uint8Array): Data => dataOf(typeOf("Struct").decode(bytes) as unknown as Struct);

function valueOf(value: unknown): Value {
  if (Array.isArray(value)) return { list: { values: value.map(valueOf) } };
  if (isData(value)) return { struct: structOf(value) };
  if (typeof value === "string") return { text: value };
  if (typeof value === "number") return { number: value };
  return typeof value === "boolean" ? { flag: value } : { none: 0 };
}

const structOf = (data: Data): Struct => ({
  fields: Object.fromEntries(Object.entries(data).map(([key, value]) => [key, valueOf(value)])),
});

export const writeProperties = (data: Data): Uint8Array => typeOf("Struct").encode(structOf(data)).finish();
