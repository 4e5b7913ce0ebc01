import { show } from "../../base/checks/problems";
import { dig, digText } from "../../base/values/data";
import { formatBytes, parseQuantity, type Quantity } from "../../base/values/quantity";
import type { Golden } from "./resolve";

/** The parts of a DataVolume's spec that a catalog entry decides, by the entry's keys. */
function settingsOf(volume: unknown): Record<string, string | undefined> {
  const size = parseQuantity((dig(volume, "spec", "storage", "resources", "requests", "storage") ?? "") as Quantity);
  const source = (key: string) => digText(volume, "spec", "source", "http", key) || undefined;
  return {
    URL: source("url"),
    checksum: source("checksum"),
    "CA bundle": source("certConfigMap"),
    "credentials Secret": source("secretRef"),
    storage: size && formatBytes(size),
    storageClass: digText(volume, "spec", "storage", "storageClassName") || undefined,
  };
}

/** CDI refuses any change to a DataVolume's spec. */
export function goldenEditProblem(golden: Golden, before: unknown, after: unknown): string | undefined {
  const old = settingsOf(before);
  const edits = Object.entries(settingsOf(after)).filter(([key, value]) => value !== old[key]);
  if (edits.length === 0) return undefined;
  const next = golden.revision + 1;
  return (
    `Golden ${golden.name} cannot be edited, but its ` +
    edits.map(([key, value]) => `${key} would go from ${show(old[key])} to ${show(value)}`).join(" and its ") +
    `. Put the entry back, and list the new settings beside it with "revision: ${next}". Pools then move one by one ` +
    `with osImage: {builtin: {revision: ${next}}}. If nothing clones it yet, you may delete its DataVolume instead.`
  );
}
