import { EVENT_ID, getScalarValue, parseEvents } from "js-yaml";
import type { Path } from "../../base/checks/problems";
import { limits } from "./limits";

export interface Node {
  readonly offset: number;
  /** Set on a scalar that is a key, or may be one through its anchor. */
  readonly text?: string;
  readonly isMap?: boolean;
  /** A list's items, or a map's keys and values in turn. */
  readonly children: Node[];
  /** Set on an alias. */
  readonly target?: Node;
  /** The place of each key among a map's children, once one has been looked up. */
  keys?: Map<string | undefined, number>;
  /** The maps that are merged into it, likewise. */
  merged?: Node[];
}

const none: Node[] = [];

export function parseTree(text: string): Node {
  const root: Node = { offset: 0, children: [] };
  const open = [root];
  const anchors = new Map<string, Node>();
  for (const event of parseEvents(text, {})) {
    const parent = open.at(-1)!;
    if (event.type === EVENT_ID.POP) open.pop();
    else if (event.type === EVENT_ID.DOCUMENT) open.push(root);
    else {
      const anchor = text.slice(event.anchorStart, event.anchorEnd);
      const isKey = anchor !== "" || (parent.isMap && parent.children.length % 2 === 0);
      const node: Node =
        event.type === EVENT_ID.ALIAS
          ? { offset: event.anchorStart, children: none, target: anchors.get(anchor) }
          : event.type === EVENT_ID.SCALAR
            ? { offset: event.valueStart, children: none, text: isKey ? getScalarValue(text, event) : undefined }
            : { offset: event.start, children: [], isMap: event.type === EVENT_ID.MAPPING };
      parent.children.push(node);
      if (event.type !== EVENT_ID.ALIAS && anchor) anchors.set(anchor, node);
      if (event.type === EVENT_ID.MAPPING || event.type === EVENT_ID.SEQUENCE) open.push(node);
    }
  }
  return root;
}

/** The maps that a map's merge keys name. */
export const mergedInto = (map: Node): Node[] =>
  (map.merged ??= map.children
    .filter((_, i) => i % 2 === 1 && map.children[i - 1]!.text === "<<")
    .map((value) => value.target ?? value)
    .flatMap((value) => (value.isMap ? [value] : value.children))
    .slice(0, limits.depth));

/** The node that marks a key or an item, and the node of its value. Follows aliases and merge keys. */
export function child(parent: Node, step: string | number, seen = new Set<Node>()): [Node, Node] | undefined {
  const node = parent.target ?? parent;
  const { children, isMap } = node;
  if (!isMap) return typeof step === "number" && children[step] ? [children[step], children[step]] : undefined;
  node.keys ??= new Map(children.flatMap((key, i) => (i % 2 === 0 ? [[(key.target ?? key).text, i]] : [])));
  const own = node.keys.get(String(step));
  if (own !== undefined) return [children[own]!, children[own + 1]!];
  if (seen.has(node)) return undefined;
  seen.add(node);
  for (const source of mergedInto(node)) {
    const found = seen.size <= limits.depth && child(source, step, seen);
    if (found) return found;
  }
  return undefined;
}

function breaksIn(text: string): number[] {
  const breaks: number[] = [];
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) breaks.push(at);
  return breaks;
}

/** Where the line of an offset starts and ends, together with so many lines on each side. */
export function linesAround(text: string, offset: number, lines: number): [start: number, end: number] {
  if (lines === Infinity) return [0, text.length];
  let [before, after] = [offset, offset - 1];
  for (let i = 0; i <= lines; i++) {
    before = before > 0 ? text.lastIndexOf("\n", before - 1) : -1;
    after = text.includes("\n", after + 1) ? text.indexOf("\n", after + 1) : text.length;
  }
  return [before + 1, after];
}

/** The line that holds an offset. */
export const lineOf = (text: string, offset: number): number => breaksIn(text.slice(0, offset)).length + 1;

/** The line of an offset, given the offsets of all line breaks. */
function lineAt(breaks: readonly number[], offset: number): number {
  let [low, high] = [0, breaks.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (breaks[middle]! < offset) low = middle + 1;
    else high = middle;
  }
  return low + 1;
}

/** Finds lines by a path that starts with the document's index. A file with nothing to report is never indexed. */
export function lineFinder(text: string, tree?: Node): (path: Path) => number {
  let index: { root: Node; breaks: number[] } | undefined;
  return (path) => {
    index ??= { root: tree ?? parseTree(text), breaks: breaksIn(text) };
    let node = index.root;
    let offset = 0;
    for (const step of path) {
      const found = child(node, step);
      if (!found) break;
      if (found[0].offset >= 0) offset = found[0].offset;
      node = found[1];
    }
    return lineAt(index.breaks, offset);
  };
}
