import { EVENT_ID, getScalarValue, parseEvents } from "js-yaml";
import type { Path } from "../checks/problems";

interface Node {
  readonly offset: number;
  /** Set on a scalar. */
  readonly text?: string;
  readonly isMap?: boolean;
  /** A list's items, or a map's keys and values in turn. */
  readonly children: Node[];
  /** Set on an alias. */
  readonly target?: Node;
}

function parseTree(text: string): Node {
  const root: Node = { offset: 0, children: [] };
  const open = [root];
  const anchors = new Map<string, Node>();
  for (const event of parseEvents(text, {})) {
    const parent = open.at(-1)!;
    if (event.type === EVENT_ID.POP) open.pop();
    else if (event.type === EVENT_ID.DOCUMENT) open.push(root);
    else {
      const anchor = text.slice(event.anchorStart, event.anchorEnd);
      const node: Node =
        event.type === EVENT_ID.ALIAS
          ? { offset: event.anchorStart, children: [], target: anchors.get(anchor) }
          : event.type === EVENT_ID.SCALAR
            ? { offset: event.valueStart, children: [], text: getScalarValue(text, event) }
            : { offset: event.start, children: [], isMap: event.type === EVENT_ID.MAPPING };
      parent.children.push(node);
      if (event.type !== EVENT_ID.ALIAS && anchor) anchors.set(anchor, node);
      if (event.type === EVENT_ID.MAPPING || event.type === EVENT_ID.SEQUENCE) open.push(node);
    }
  }
  return root;
}

/** The node that marks a key or an item, and the node of its value. Follows aliases and merge keys. */
function child(parent: Node, step: string | number): [Node, Node] | undefined {
  const { children, isMap } = parent.target ?? parent;
  if (!isMap) return typeof step === "number" && children[step] ? [children[step], children[step]] : undefined;
  const indexOf = (key: unknown) => children.findIndex((node, i) => i % 2 === 0 && node.text === key);
  const own = indexOf(step);
  if (own >= 0) return [children[own]!, children[own + 1]!];
  const merged = indexOf("<<") >= 0 ? children[indexOf("<<") + 1]! : undefined;
  const sources = !merged ? [] : merged.target || merged.isMap ? [merged] : merged.children;
  return sources.map((source) => child(source, step)).find(Boolean);
}

/** Finds lines by a path that starts with the document's index. A file with nothing to report is never indexed. */
export function lineFinder(text: string): (path: Path) => number {
  let index: { root: Node; breaks: number[] } | undefined;
  return (path) => {
    index ??= { root: parseTree(text), breaks: [...text.matchAll(/\n/g)].map((match) => match.index) };
    let node = index.root;
    let offset = 0;
    for (const step of path) {
      const found = child(node, step);
      if (!found) break;
      if (found[0].offset >= 0) offset = found[0].offset;
      node = found[1];
    }
    return index.breaks.findLastIndex((at) => at < offset) + 2;
  };
}
