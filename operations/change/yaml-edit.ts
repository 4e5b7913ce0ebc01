/** Changes one value in YAML text, and leaves every other byte as it is. */
import { isDeepStrictEqual } from "node:util";
import * as yaml from "yaml";
import type { Path } from "../../components/base/checks/problems";
import { Spelt } from "../../components/base/checks/spelt";
import { dig, isData } from "../../components/base/values/data";
import { plainText } from "../../components/model/fleet/files";
import { parseDocuments } from "../../components/model/fleet/yaml";

type Collection = yaml.YAMLMap.Parsed | yaml.YAMLSeq.Parsed;

const parse = (text: string) => [...yaml.parseAllDocuments(text, { merge: true })];

/** The data of each document as the fleet's loader reads it, to which `0400` is not `400`. */
const documentsOf = (text: string): unknown[] =>
  parseDocuments({ name: "", text: plainText(text) }, []).map(({ value }) => value);

const asSpelt: yaml.ScalarTag = {
  tag: "!spelt",
  default: true,
  identify: (value) => value instanceof Spelt,
  resolve: (text) => text,
  stringify: ({ value }) => (value as Spelt).text,
};

const style = { compat: "yaml-1.1", customTags: [asSpelt], aliasDuplicateObjects: false, lineWidth: 0 };
const inBlock = (value: unknown) => yaml.stringify(value, style).trimEnd();
const inFlow = (value: unknown) =>
  yaml.stringify(value, { ...style, collectionStyle: "flow", blockQuote: false }).trimEnd();

function replaced(data: unknown, [key, ...rest]: Path, value: unknown): unknown {
  if (key === undefined) return value;
  const inner = replaced(dig(data, key), rest, value);
  if (typeof key === "number")
    return Object.assign(Array.isArray(data) ? [...(data as unknown[])] : [], { [key]: inner });
  return { ...(isData(data) ? data : {}), [key]: inner };
}

const isCollection = (node: unknown): node is Collection => yaml.isCollection(node);

/** Where the last value ends, before any comment that follows it. */
function endOfItems({ items }: Collection): number {
  const last = items.at(-1)!;
  const node = yaml.isPair(last) ? (last.value ?? last.key) : last;
  return isCollection(node) && !node.flow ? endOfItems(node) : node.range[1];
}

const splice = (text: string, from: number, to: number, inserted: string) =>
  text.slice(0, from) + inserted + text.slice(to);

function append(text: string, parent: Collection, key: string | number, value: unknown): string {
  const entry = yaml.isMap(parent) ? { [key]: value } : [value];
  const [start] = parent.range;
  if (parent.flow) {
    const item = inFlow(entry).slice(1, -1).trim();
    if (parent.items.length === 0) return splice(text, start + 1, start + 1, item);
    return splice(text, endOfItems(parent), endOfItems(parent), `, ${item}`);
  }
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const indent = " ".repeat(
    text
      .slice(0, start)
      .split(/[\n\ufeff]/)
      .at(-1)!.length,
  );
  const end = endOfItems(parent) - 1;
  const lineEnd = end + text.slice(end).search(/\r?\n|$/);
  const at = text[lineEnd - 1] === "\r" ? lineEnd - 1 : lineEnd;
  return splice(text, at, at, inBlock(entry).replace(/^|\n/g, newline + indent));
}

/** What an alias or a merge key supplied is written out in its place, so that others who share it keep theirs. */
function edit(text: string, parent: Collection, [key, ...rest]: Path, wanted: unknown): string {
  const child = parent.get(key, true) as yaml.ParsedNode | undefined;
  const value = dig(wanted, key!);
  if (!child) return append(text, parent, key!, value);
  if (isCollection(child) && rest.length > 0) return edit(text, child, rest, value);
  const [from, to] = child.range;
  if (from < to) return splice(text, from, to, inFlow(value));
  return splice(text, from, to, `${text[from - 1] === " " ? "" : " "}${inFlow(value)}${text[from] === "#" ? " " : ""}`);
}

/**
 * @param path It starts with the index of the document.
 * @returns Undefined if the edit would change anything else, as it does under an anchor that is used elsewhere.
 */
export function withValue(text: string, [index, ...path]: Path, value: unknown): string | undefined {
  const before = documentsOf(text);
  if (isDeepStrictEqual(dig(before, index!, ...path), value)) return text;
  const wanted = replaced(before, [index!, ...path], value);
  const root = parse(text)[Number(index)]?.contents;
  if (!isCollection(root)) return undefined;
  const edited = edit(text, root, path, dig(wanted, index!));
  return isDeepStrictEqual(documentsOf(edited), wanted) ? edited : undefined;
}
