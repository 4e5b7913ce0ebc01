/** Lays a tenant, or a class, over what it inherits. No schema has read either yet. */
import type * as z from "zod";
import { childSchema, presenceMatters, unwrap } from "../../base/checks/normalise";
import type { Path } from "../../base/checks/problems";
import { Spelt } from "../../base/checks/spelt";
import { type Data, dig, isData } from "../../base/values/data";
import { decidesOverride } from "../platform/registry-spellings";
import { fleetTenantSchema } from "./schema";

type Schema = z.core.$ZodType | undefined;

/** `false` in place of a pool, in any spelling that a switch has. */
export const isDrop = (value: unknown): boolean =>
  value instanceof Spelt
    ? value.value === false
    : value === false || (typeof value === "string" && /^false$/i.test(value));

const isPool = (path: Path) => path.length === 2 && path[0] === "nodeGroups";

const isTalos = (path: Path) => path.at(-1) === "talos" && (path.length === 1 || isPool(path.slice(0, -1)));
/** The lists that a tenant adds to, and does not replace. */
export const addsUp = (path: Path): boolean => path.at(-1) === "patches" && isTalos(path.slice(0, -1));

export const flavourKeys = ["version", "schematicID"];

/** Keys of a pool that mean the same. */
const otherName = (key: string | number | undefined) =>
  key === "osImage" ? "image" : key === "image" ? "osImage" : undefined;

/** The keys beside this one that cannot stand with it. */
function rivalsOf(parent: Path, key: string, siblings: Data): readonly string[] {
  if (isPool(parent)) {
    if (key === "instanceType") return ["resources", "podCpuLimit", "podCpuRequest"];
    return key === "resources" ? ["instanceType"] : [];
  }
  if (isTalos(parent)) return key === "alias" ? flavourKeys : flavourKeys.includes(key) ? ["alias"] : [];
  if (key === "endpoints" && decidesOverride.has(siblings.endpoints as object)) return ["overridePath"];
  // A container's `resources` override its preset key by key, so a nearer preset would have no effect beside them.
  if (parent[0] === "controlPlane" && key === "resourcesPreset") return ["resources"];
  const isOneOf =
    (isPool(parent.slice(0, -1)) && otherName(parent[2])) ||
    ["oidc.customConfig", "controlPlane.audit"].includes(parent.join("."));
  return isOneOf ? Object.keys(siblings).filter((sibling) => sibling !== key) : [];
}

/** Helm values fill the choice that they do not make with `""` or `{}`. */
function isChoice(schema: Schema, value: unknown): boolean {
  if (value === undefined) return false;
  if (schema && presenceMatters.has(unwrap(schema))) return true;
  return isData(value)
    ? Object.values(value).some((inner) => isChoice(undefined, inner))
    : value !== null && value !== "";
}

/** Among Helm values, and as the value of a free name such as a label, an empty value is a value. */
function isLeftOut(parent: Schema, key: string, value: unknown): boolean {
  if (value !== null) return value === undefined;
  const child = childSchema(parent, key);
  return (
    child !== undefined && (unwrap(parent!)._zod.def.type === "object" || unwrap(child)._zod.def.type === "object")
  );
}

/** `registryMirrors: {}` says "no mirrors", wherever they would come from. */
const optsOut = (path: Path, map: Data) =>
  path.at(-1) === "registryMirrors" && isTalos(path.slice(0, -1)) && Object.keys(map).length === 0;

function mergeMaps(schema: Schema, path: Path, inherited: Data, own: Data): Data {
  const merged = new Map(Object.entries(inherited));
  const chosen = (map: Data, key: string) => isChoice(childSchema(schema, key), dig(map, key));
  for (const key of Object.keys(own)) {
    for (const rival of rivalsOf(path, key, inherited)) {
      if (chosen(own, key) && chosen(inherited, rival) && !chosen(own, rival)) merged.delete(rival);
    }
  }
  for (const [key, value] of Object.entries(own)) {
    if (isLeftOut(schema, key, value) && (value === undefined || merged.has(key))) continue;
    const other = isPool(path) ? otherName(key) : undefined;
    if (other && value !== null && (dig(own, other) ?? null) === null && merged.has(other)) {
      merged.set(key, merged.get(key) ?? merged.get(other));
      merged.delete(other);
    }
    const at = [...path, key];
    const under = merged.get(key);
    if (isPool(at) && isDrop(value)) merged.delete(key);
    else if (addsUp(at) && Array.isArray(under) && Array.isArray(value)) merged.set(key, under.concat(value));
    else if (!isData(value) || optsOut(at, value)) merged.set(key, value);
    else if (isData(under)) merged.set(key, mergeMaps(childSchema(schema, key), at, under, value));
    else
      merged.set(
        key,
        at.length === 1 && key === "nodeGroups" ? mergeMaps(childSchema(schema, key), at, {}, value) : value,
      );
  }
  return Object.fromEntries(merged);
}

/** Neither argument is changed, and the result shares what it takes whole from either. */
export const mergeOver = (inherited: Data, own: Data): Data => mergeMaps(fleetTenantSchema, [], inherited, own);

/** The part of a path that a merge decides: as far as the merged value has it, and no further than a list. */
export function decidedPart(merged: unknown, path: Path): Path {
  let [at, length] = [merged, 0];
  while (length < path.length && isData(at) && Object.hasOwn(at, path[length]!)) at = at[path[length++]!];
  return path.slice(0, length);
}

/** The path under which one side of a merge gives a field, or undefined if it leaves the field out. */
export function pathIn(side: unknown, path: Path): Path | undefined {
  const other = isPool(path.slice(0, 2)) ? otherName(path[2]) : undefined;
  const spellings = other ? [path, [...path.slice(0, 2), other, ...path.slice(3)]] : [path];
  const parent = path.slice(0, -1).reduce<Schema>(childSchema, fleetTenantSchema);
  const key = String(path.at(-1));
  const countsEmpty = () => isChoice(childSchema(parent, key), null) || !isLeftOut(parent, key, null);
  return spellings.find((each) => (dig(side, ...each) === null ? countsEmpty() : dig(side, ...each) !== undefined));
}
