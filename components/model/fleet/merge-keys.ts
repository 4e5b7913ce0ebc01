/** Warns where YAML's `<<` loses pools. It merges only the outer map, so one `nodeGroups` replaces the other whole. */
import { formatPath, type Path, type Problem, show } from "../../base/checks/problems";
import type { SourceFile } from "./files";
import { child, lineFinder, mergedInto, type Node, parseTree } from "./lines";

const mostNamed = 3;

const followed = (node: Node) => node.target ?? node;

export function mergeKeyWarnings({ name, text }: SourceFile): Problem[] {
  if (!text.includes("<<")) return [];
  const tree = parseTree(text);
  const lineOf = lineFinder(text, tree);
  const warnings: Problem[] = [];

  const known = new Map<Node, Set<string>>();
  function keysOf(map: Node | undefined): ReadonlySet<string> {
    if (!map?.isMap) return new Set();
    if (!known.has(map)) {
      const keys = new Set(map.children.flatMap((key, i) => (i % 2 === 0 ? (followed(key).text ?? []) : [])));
      known.set(map, keys);
      keys.delete("<<");
      for (const source of mergedInto(map)) for (const key of keysOf(followed(source))) keys.add(key);
    }
    return known.get(map)!;
  }
  const poolsOf = (map: Node) => {
    const [, pools] = child(map, "nodeGroups") ?? [];
    return keysOf(pools && followed(pools));
  };

  /** One more than is named, if there are so many. */
  function lostPools(map: Node): string[] {
    const kept = poolsOf(map);
    const lost = new Set<string>();
    for (const pools of mergedInto(map).map(poolsOf)) {
      for (const pool of pools === kept ? [] : pools) {
        if (!kept.has(pool) && lost.add(pool).size > mostNamed) return [...lost];
      }
    }
    return [...lost];
  }

  function visit(node: Node, path: Path): void {
    const lost = node.isMap && mergedInto(node).length > 0 ? lostPools(node) : [];
    if (lost.length > 0) {
      const names = lost.slice(0, mostNamed).map(show).join(", ") + (lost.length > mostNamed ? " and more" : "");
      const at = [...path, "nodeGroups"];
      const message =
        `This replaces the nodeGroups that << brings in, so it drops ${lost.length === 1 ? "the pool" : "the pools"} ` +
        `${names}, and a pool that it names keeps none of the anchor's keys. Use a class, whose pools are merged.`;
      const place = { file: name, line: lineOf(at), path: formatPath(at.slice(1)) };
      warnings.push({ severity: "warning", rule: "merge-key", ...place, message });
    }
    node.children.forEach((inner, i) => {
      if (inner.children.length === 0) return;
      const step = node.isMap ? (i % 2 === 1 ? followed(node.children[i - 1]!).text : undefined) : i;
      if (step !== undefined && step !== "valuesOverride") visit(inner, [...path, step]);
    });
  }
  visit(tree, []);
  return warnings;
}
