import { show } from "../../base/checks/problems";
import type { CheckedHttpSource, DataVolume } from "../../base/kubernetes/groups/cdi";
import { formatBytes, parseQuantity } from "../../base/values/quantity";
import type { Golden } from "./resolve";

type Volume = Pick<DataVolume, "spec">;

/** The parts of a DataVolume's spec that a catalog entry decides, by the entry's keys. */
function settingsOf({ spec }: Volume): Record<string, string | undefined> {
  const size = parseQuantity(spec?.storage?.resources?.requests?.storage ?? "");
  const source = (key: keyof CheckedHttpSource) => spec?.source?.http?.[key] || undefined;
  return {
    URL: source("url"),
    checksum: source("checksum"),
    "CA bundle": source("certConfigMap"),
    "credentials Secret": source("secretRef"),
    storage: size && formatBytes(size),
    storageClass: spec?.storage?.storageClassName || undefined,
  };
}

/** CDI refuses any change to a DataVolume's spec. */
export function goldenEditProblem(golden: Golden, before: Volume, after: Volume): string | undefined {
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
