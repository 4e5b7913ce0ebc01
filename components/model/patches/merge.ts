/**
 * Applies a patch as `talosctl machineconfig patch` does. The result is hashed into a template's name, so for a patch
 * that was once accepted it never changes. No argument is changed.
 */
import { isDeepStrictEqual } from "node:util";
import { formatPath, type Path, type Report } from "../../base/checks/problems";
import { type Data, dig, isData } from "../../base/values/data";
import type { Deletion, Patch } from "./patch";
import { documentType, fieldsOf, kindOf, type Type, typeIn } from "./types";
import { shapeOf } from "./values";

/** The lists in which an item is merged into the one that has the same value under the first of these keys that it has. */
const keyedLists: Readonly<Record<string, readonly string[]>> = {
  "v1alpha1.Device": ["interface", "deviceSelector"],
  "v1alpha1.Vlan": ["vlanId"],
  "v1alpha1.AdmissionPluginConfig": ["name"],
  "extensions.ConfigFile": ["mountPath"],
  "security.ImageVerificationRuleV1Alpha1": ["image"],
};

const withKey = (map: Data, key: string, value: unknown): Data => {
  const { [key]: _, ...rest } = map;
  return value === undefined ? rest : { ...map, [key]: value };
};

function mergeLists(left: readonly unknown[], right: readonly unknown[], type: Type, report: Report): unknown[] {
  const keys = type.is === "struct" ? keyedLists[type.name] : undefined;
  if (!keys) return [...left, ...right];
  const merged = [...left];
  right.forEach((item, i) => {
    const key = keys.find((each) => dig(item, each));
    const at = key === undefined ? -1 : merged.findIndex((held) => isDeepStrictEqual(dig(held, key), dig(item, key)));
    if (at < 0) merged.push(item);
    else merged[at] = key === "image" ? item : merge(merged[at], item, type, report.at(i));
  });
  return merged;
}

function mergeStructs(left: unknown, right: unknown, name: string, report: Report): Data {
  let merged = isData(left) ? left : {};
  for (const [key, { type, replaces }] of fieldsOf(name)) {
    const [held, given] = [dig(left, key), dig(right, key)];
    if (held === undefined && given === undefined) continue;
    merged = withKey(merged, key, replaces ? (given ?? held) : merge(held, given, type, report.at(key)));
  }
  return merged;
}

function mergeMaps(left: Data, right: Data, type: Type, report: Report): Data {
  const entries = Object.entries(right).map(([key, given]): [string, unknown] => {
    const held = dig(left, key) ?? undefined;
    return [key, held === undefined || type.is === "argument" ? given : merge(held, given, type, report.at(key))];
  });
  return { ...left, ...Object.fromEntries(entries) };
}

const sortOf = (value: unknown) => (Array.isArray(value) ? "list" : value === null ? "null" : typeof value);

function merge(left: unknown, right: unknown, type: Type, report: Report): unknown {
  if (type.isPointer && (left === undefined || right === undefined)) return right ?? left;
  if (type.is === "struct") return mergeStructs(left, right, type.name, report);
  if (right === undefined) {
    if (type.is !== "whole" && type.is !== "bool") return left;
    report.warn(
      "patch",
      "Talos drops this key's earlier value, unless each patch of the document repeats it. Repeat it.",
    );
    return undefined;
  }
  if (type.is === "any" && left !== undefined && sortOf(left) !== sortOf(right)) {
    const remedy = "Give the same type, or delete it in an earlier patch with $patch: delete.";
    report.error("patch", `Talos cannot merge ${shapeOf(right)} into ${shapeOf(left)}. ${remedy}`);
    return left;
  }
  if (Array.isArray(right)) return mergeLists((left ?? []) as unknown[], right, typeIn(type, 0)!, report);
  if (isData(right)) return mergeMaps((left ?? {}) as Data, right, typeIn(type, "")!, report);
  if (type.isPointer || type.is === "whole" || (right !== "" && right !== 0) || !left) return right;
  report.warn("patch", "Talos ignores an empty or zero value over another. Delete the key first, with $patch: delete.");
  return left;
}

const absent = Symbol("absent");

/** A struct's key may be deleted though it is not set, but a map's may not. */
function without(
  value: unknown,
  type: Type | undefined,
  [step, ...rest]: Path,
  { item }: Pick<Deletion, "item">,
): unknown {
  if (value === undefined && (type?.is !== "struct" || type.isPointer)) return absent;
  if (typeof step === "number") {
    const at = (value as unknown[]).findIndex((held) => dig(held, item![0]) === item![1]);
    return at < 0 ? absent : (value as unknown[]).filter((_, i) => i !== at);
  }
  const held = dig(value, step!);
  if (held === undefined && type?.is !== "struct") return absent;
  const inner = rest.length === 0 ? undefined : without(held, typeIn(type, step!), rest, { item });
  return inner === absent ? absent : value && withKey(value as Data, step!, inner);
}

/** @param report At the patch. */
export function applyPatch(documents: readonly Data[], patch: Patch, report: Report): Data[] {
  const { kind, name, body, deletions } = patch;
  const { type } = documentType({ kind })!;
  const at = documents.findIndex((document) => kindOf(document) === kind && document.name === name);
  let document = documents[at];
  for (const deletion of deletions) {
    const { path, item } = deletion;
    const rest = !document ? absent : path.length === 0 ? undefined : without(document, type, path, deletion);
    const what = !document ? `this ${kind}` : item ? "this item" : formatPath(path);
    if (rest !== absent) document = rest as Data | undefined;
    else
      report
        .at(...path)
        .error("patch", `The config does not have ${what}, so Talos cannot delete it. Remove the deletion.`);
  }
  if (body) document = document ? (merge(document, body, type, report) as Data) : body;
  const result = document ? [document] : [];
  return at < 0 ? [...documents, ...result] : [...documents.slice(0, at), ...result, ...documents.slice(at + 1)];
}
