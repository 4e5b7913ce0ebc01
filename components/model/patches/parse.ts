/** Checks patches by themselves, and takes each apart into what it deletes and what it merges. */
import { meant } from "../../base/checks/nearest";
import { isError, type Path, Report, show } from "../../base/checks/problems";
import { type Data, dig, digText, isData } from "../../base/values/data";
import { newestMinor } from "./generated";
import { checkGuards } from "./guards";
import { checkForWorker } from "./node";
import type { Deletion, Patch } from "./patch";
import type { WrittenPatches } from "./schema";
import { documentType, fieldsOf, kindOf, mainKind, otherKinds, type Type, typeIn } from "./types";
import { checkText, readLeaf, shapeOf } from "./values";

const directive = "$patch";
const headKeys = ["apiVersion", "kind", "name"];

/** YAML allows 1024 characters in a key, and an escape takes six. */
const longestKey = 1000;

/** The first minor that reads a value in this form, where that came after the key itself. */
function firstToRead(value: unknown, type: Type, path: Path): string | undefined {
  if (type.is === "argument" && Array.isArray(value)) return "v1.13";
  if (path.join(".") !== "provisioning.maxSize" || typeof value !== "string") return undefined;
  return value.startsWith("-") ? "v1.13" : value.includes("%") ? "v1.12" : undefined;
}

const jsonPatchProblem =
  "This is a JSON patch (RFC 6902), which Talos cannot apply to a config of several documents. Write the part of the " +
  "config itself, like machine: {sysctls: {vm.swappiness: 10}}, and remove a key with $patch: delete.";

const isJsonPatch = (value: unknown): boolean =>
  Array.isArray(value) ? value.some(isJsonPatch) : dig(value, "op") !== undefined && dig(value, "path") !== undefined;

function unknown(what: string, word: string, known: readonly string[]): string {
  const near = meant(word, known);
  const remedy = near ? `Write ${near}` : "Remove it";
  return `${show(word)} is not ${what} in Talos ${newestMinor}, with which the bootstrap provider reads every config. ${remedy}.`;
}

/** Stands for a part of a patch that holds nothing but deletions. */
const onlyDeletes = Symbol("only deletes");

class DocumentReader {
  readonly deletions: Deletion[] = [];
  readonly needs: Patch["needs"][number][] = [];

  constructor(private readonly report: Report) {}

  private refuse(path: Path, rule: string, message: string): undefined {
    this.report.at(...path).error(rule, message);
    return undefined;
  }

  /** Talos ignores all but the first key beside the directive, and the order of keys must mean nothing. */
  private deletion(map: Data, type: Type, path: Path): typeof onlyDeletes | undefined {
    const refuse = (message: string) => this.refuse([...path, directive], "patch", message);
    if (map[directive] !== "delete") {
      return refuse(
        "Talos knows only $patch: delete. To replace a value, delete it in one patch and set it in the next.",
      );
    }
    if (path.slice(0, -1).some((step) => typeof step === "number"))
      return refuse("Talos cannot delete inside an item of a list. Delete the item, and add it again.");
    const others = Object.keys(map).filter((key) => key !== directive && (path.length > 0 || !headKeys.includes(key)));
    if (typeof path.at(-1) !== "number") {
      if (others[0] !== undefined)
        return refuse(`Talos would ignore ${show(others[0])} beside this. Move it to the next patch.`);
      this.deletions.push({ path });
      return onlyDeletes;
    }
    const [key = ""] = others;
    if (type.is !== "struct") return refuse("Talos cannot delete single items of this list. Delete the whole list.");
    const leaf = typeIn(type, key)?.is;
    if (others.length !== 1 || !(leaf === "string" || leaf === "scalar" || leaf === "address" || leaf === "prefix"))
      return refuse(
        "Name the item to delete by one of its keys that holds text, like interface: eth1, and by no other.",
      );
    this.deletions.push({ path, item: [key, readLeaf(map[key], leaf, this.report.at(...path, key))] });
    return onlyDeletes;
  }

  private list(items: readonly unknown[], type: Type, path: Path): unknown {
    const read = items.map((item, i) =>
      item === null && type.is !== "any"
        ? this.refuse([...path, i], "type", "This item is empty. Remove it.")
        : this.read(item, type, [...path, i]),
    );
    const kept = read.filter((item) => item !== onlyDeletes);
    return kept.length === 0 && read.length > 0 ? onlyDeletes : kept;
  }

  private entry(type: Type, key: string, value: unknown, path: Path): unknown {
    checkText(key, this.report.at(...path));
    if (key.length * (/^[ -~]*$/.test(key) ? 1 : 6) > longestKey)
      return this.refuse(path, "name", "This key is too long for Talos's YAML. Shorten it.");
    const inner = typeIn(type, key);
    if (type.is !== "struct") return this.read(value ?? (inner!.is === "string" ? "" : null), inner!, path);
    const fields = fieldsOf(type.name);
    if (!inner) return this.refuse(path, "unknown-key", unknown("a key here", key, [...fields.keys()]));
    if (value === null) return undefined;
    const { since } = fields.get(key)!;
    if (since) this.needs.push({ path, minor: since });
    return this.read(value, inner, path);
  }

  read(value: unknown, type: Type, path: Path): unknown {
    if (isData(value) && Object.hasOwn(value, directive)) return this.deletion(value, type, path);
    if (value === null) {
      return type.is === "any" ? null : this.refuse(path, "type", "This has no value. Give one, or $patch: delete.");
    }
    const minor = firstToRead(value, type, path);
    if (minor) this.needs.push({ path, minor });
    if (Array.isArray(value) && (type.is === "list" || type.is === "any" || type.is === "argument"))
      return this.list(value, typeIn(type, 0) ?? { is: "string" }, path);
    if (isData(value) && (type.is === "struct" || type.is === "map" || type.is === "any")) {
      const read = Object.entries(value).map(([key, inner]) => [key, this.entry(type, key, inner, [...path, key])]);
      const kept = read.filter(([, inner]) => inner !== onlyDeletes);
      if (kept.length === 0 && read.length > 0) return onlyDeletes;
      return Object.fromEntries(kept.filter(([, inner]) => inner !== undefined));
    }
    if (type.is !== "list" && type.is !== "map" && type.is !== "struct")
      return readLeaf(value, type.is, this.report.at(...path));
    const wanted = type.is === "list" ? 'a list. Write one "- item" a line' : 'a map. Write one "key: value" a line';
    return this.refuse(path, "type", `This is ${shapeOf(value)}, and Talos wants ${wanted}.`);
  }
}

/** Whether the document says which one it is. */
function checkHead(document: Data, report: Report): boolean {
  const refuse = (path: Path, rule: string, message: string) => (report.at(...path).error(rule, message), false);
  const type = documentType(document)?.type;
  if (document.kind === undefined) {
    if (document.file !== undefined)
      return refuse(["file"], "patch", "A file stands alone in its item, like - file: patches/time.yaml.");
    if (document.apiVersion !== undefined)
      return refuse(["kind"], "required", "A document with an apiVersion needs a kind. Add it.");
    return Object.keys(document).length > 0 || refuse([], "patch", "This patch is empty. Remove it.");
  }
  if (!type || kindOf(document) === mainKind)
    return refuse(["kind"], "value", unknown("a kind of document", digText(document, "kind") ?? "", otherKinds));
  if (document.apiVersion !== "v1alpha1") return refuse(["apiVersion"], "value", "Write apiVersion: v1alpha1.");
  return (
    !typeIn(type, "name") ||
    Boolean(document.name) ||
    refuse(["name"], "required", "This kind of document needs a name. Add it.")
  );
}

function readDocument(document: unknown, report: Report): Patch[] {
  const before = report.findings.length;
  const isSound = () => !report.findings.slice(before).some(isError);
  if (isJsonPatch(document)) report.error("patch", jsonPatchProblem);
  else if (!isData(document))
    report.error("type", `This is ${shapeOf(document)}. Write a part of a Talos config, as a map.`);
  else if (checkHead(document, report)) {
    const { type, since } = documentType(document)!;
    const reader = new DocumentReader(report);
    const body = reader.read(document, type, []);
    const patch = {
      at: report.path,
      kind: kindOf(document),
      name: digText(body, "name") ?? digText(document, "name"),
      body: isData(body) ? body : undefined,
      deletions: reader.deletions,
      needs: [...(since ? [{ path: ["kind"], minor: since }] : []), ...reader.needs],
    };
    checkGuards(patch, report);
    if (isSound() && patch.kind === mainKind && patch.body) checkForWorker(patch.body, report);
    if (isSound()) return [patch];
  }
  return [];
}

function readEntry(entry: Data, report: Report): Patch[] {
  const { documents } = entry;
  if (!Array.isArray(documents) || Object.keys(entry).length > 1) return readDocument(entry, report);
  if (isJsonPatch(documents)) return readDocument(documents, report);
  return documents.flatMap((document, i) => readDocument(document, report.at("documents", i)));
}

/** In one level's patches together. Merging takes time in proportion to the square of this. */
const mostValues = 10_000;

const countOf = (value: unknown): number =>
  typeof value === "object" && value ? Object.values(value).reduce<number>((sum, inner) => sum + countOf(inner), 1) : 1;

const parsed = new WeakMap<object, { patches: Patch[]; report: Report }>();

function parse(written: NonNullable<WrittenPatches>) {
  if (!parsed.has(written)) {
    const report = new Report();
    const isTooLarge = countOf(written) > mostValues;
    if (isTooLarge) report.error("limit", `These patches hold more than ${mostValues} values. Use fewer.`);
    parsed.set(written, {
      patches: isTooLarge ? [] : written.flatMap((entry, i) => readEntry(entry, report.at(i))),
      report,
    });
  }
  return parsed.get(written)!;
}

/** One for each document, but for those that `checkPatches` refuses. */
export const patchesIn = (written: WrittenPatches): readonly Patch[] => (written ? parse(written).patches : []);

/** What is wrong with one level's patches, whichever pool they are applied to. */
export function checkPatches(written: WrittenPatches, report: Report): void {
  for (const { severity, rule, path, message } of written ? parse(written).report.findings : [])
    report.at(...path)[severity === "error" ? "error" : "warn"](rule, message);
}
