/** Lists every value of a tenant beside the place that decides it. */
import { formatPath, type Path, Report } from "../../components/base/checks/problems";
import { checkShape } from "../../components/base/checks/shape";
import { dig, isData } from "../../components/base/values/data";
import type { Fleet, FleetTenant } from "../../components/model/fleet/load";
import { addsUp } from "../../components/model/fleet/merge";
import { fleetTenantSchema } from "../../components/model/fleet/schema";
import { type Section, textOf } from "../../components/model/fleet/section";
import { sharedSection } from "../../components/model/fleet/shared-section";
import { groupBy } from "../common/lists";
import { type Fallback, fallbacksOf, type Source } from "./fallbacks";

/** One value of a tenant. */
export interface ExplainedValue {
  /** The key, such as `nodeGroups.main.diskSize`. */
  readonly path: string;
  readonly value: unknown;
  readonly origin: "tenant" | "class" | "platform" | "built-in";
  /** With the origin `class`: which one. */
  readonly class?: string;
  /** Where it is written. A built-in value has neither. */
  readonly file?: string;
  readonly line?: number;
  /** The key that is written there, if that is another one, such as the tenant's `version` for a pool's. */
  readonly from?: string;
  /** The text that is written there, if the value is worked out from it, such as `v1.35` for `v1.35.6`. */
  readonly written?: string;
}

/** A list is one value, since it is inherited whole. Patches add up, and so each has an origin of its own. */
function leavesOf(value: unknown, path: Path): Fallback[] {
  if (addsUp(path) && Array.isArray(value))
    return value.map((patch: unknown, i) => ({ path: [...path, i], value: patch }));
  const entries = isData(value) ? Object.entries(value).filter(([, inner]) => inner !== undefined) : [];
  if (entries.length === 0) return [{ path, value, emptyCounts: true }];
  return entries.flatMap(([key, inner]) => leavesOf(inner, [...path, key]));
}

/** Puts each key with the others of its map, in the order in which the maps first appear. */
function grouped(keys: readonly Fallback[], depth = 0): Fallback[] {
  const groups = groupBy(keys, ({ path }) => formatPath(path.slice(depth, depth + 1)));
  return [...groups].flatMap(([step, group]) =>
    step === "" || group.length === 1 ? group : grouped(group, depth + 1),
  );
}

/** The keys that the schema fills in, overlaid with those that resolving does. */
function keysOf({ tenant, section }: FleetTenant): Fallback[] {
  const nodeGroups = Object.fromEntries(tenant.pools.map(({ name, settings }) => [name, settings]));
  const settings = { ...checkShape(fleetTenantSchema, section.value, new Report()), nodeGroups };
  const keys = new Map(leavesOf(settings, []).map((leaf) => [formatPath(leaf.path), leaf]));
  for (const fallback of fallbacksOf(tenant)) {
    // A map that is written is shown key by key.
    const isSpeltOut = isData(fallback.value) && isData(dig(settings, ...fallback.path));
    if (fallback.value !== undefined && !isSpeltOut) keys.set(formatPath(fallback.path), fallback);
  }
  return grouped([...keys.values()]);
}

export function explainValues(fleet: Fleet, entry: FleetTenant): ExplainedValue[] {
  const sections: Record<Source["in"], Section | undefined> = {
    tenant: entry.section,
    platform: sharedSection(fleet, "platform"),
  };
  const writtenAt = (source: Source) => {
    const section = sections[source.in];
    if (!section || dig(section.value, ...source.path) === undefined) return undefined;
    // A pasted pool has values that its file does not, which are the defaults of its chart.
    const { document, path } = section.origin(source.path);
    return dig(document.value, ...path);
  };

  function explain({ path, value, sources = [], emptyCounts }: Fallback): ExplainedValue[] {
    const key = { path: formatPath(path), value };
    const isListed = sources.some((source) => formatPath(source.path) === key.path && source.in === "tenant");
    const source = (isListed ? sources : [{ in: "tenant", path } as const, ...sources]).find((each) => {
      const written = writtenAt(each);
      if (written !== null) return written !== undefined && (emptyCounts || written !== "");
      // An empty value counts only among Helm values, and where it chooses a disk.
      return value === null || ["builtin", "factory"].includes(String(each.path.at(-1)));
    });
    if (!source) return isData(value) && Object.keys(value).length === 0 ? [] : [{ ...key, origin: "built-in" }];
    const { document, path: place, inherited } = sections[source.in]!.origin(source.path);
    const from = formatPath(source.in === "platform" ? ["platform", ...source.path] : source.path);
    const text = textOf(writtenAt(source));
    return [
      {
        ...key,
        origin: inherited ? "class" : source.in,
        ...(inherited && { class: inherited.class }),
        ...(document.placeOf?.(place) ?? { file: document.file, line: document.lineOf(place) }),
        ...(from !== key.path && { from }),
        ...(text && textOf(value) && text !== textOf(value) && { written: text }),
      },
    ];
  }
  return keysOf(entry).flatMap(explain);
}
