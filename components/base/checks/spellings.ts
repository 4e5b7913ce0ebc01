/** Other programs' spellings of our keys, which are rewritten to ours before any schema reads them. */
import type * as z from "zod";
import { type Data, dig, isData } from "../values/data";
import { childSchema, unwrap } from "./normalise";
import { formatPath, type Path, type Report } from "./problems";

type Schema = z.core.$ZodType;

/** Rewrites the map that holds a field. It sees the map whether or not the field is in it. */
export type Spelling = (map: Rewrite) => void;

const spellings = new WeakMap<Schema, readonly Spelling[]>();

/**
 * Gives a field other spellings. They hang on the field, and not on its map, because maps share their fields. Call this
 * last: `describe` and `default` make a copy that has none.
 */
export function alsoSpelt<Field extends Schema>(field: Field, ...others: Spelling[]): Field {
  spellings.set(field, others);
  return field;
}

const isEmpty = (value: unknown) => value === undefined || value === null || value === "";

/** A map that is being rewritten. The original is never changed, and each value's place in it is remembered. */
export class Rewrite {
  /** By the path that a value has now. An inner path wins over an outer one. */
  private readonly moves = new Map<string, Path>();
  /** The maps that were made here, and so may be changed. */
  private readonly copies = new Set<unknown>();

  constructor(
    public value: Data,
    private readonly report: Report,
    private readonly outer: (path: Path) => Path = (path) => path,
  ) {}

  get(...path: Path): unknown {
    return dig(this.value, ...path);
  }

  /** Where a value was in the original. */
  written(path: Path): Path {
    for (let length = path.length; length > 0; length--) {
      const from = this.moves.get(JSON.stringify(path.slice(0, length)));
      if (from) return [...from, ...path.slice(length)];
    }
    return path;
  }

  /** For a finding about a value, at the place where it was written. */
  at(...path: Path): Report {
    return this.report.at(...this.outer(this.written(path)));
  }

  /** Notes that what is now at one path was written at another. */
  trace(to: Path, from: Path): void {
    this.moves.set(JSON.stringify(to), this.written(from));
  }

  /** The path may lead through maps only. */
  set(path: Path, value: unknown): void {
    this.value = this.withValue(this.value, path, value) as Data;
  }

  private withValue(map: unknown, [key, ...rest]: Path, value: unknown): unknown {
    if (key === undefined) return value;
    const copy = this.copies.has(map) ? (map as Data) : { ...(isData(map) && map) };
    this.copies.add(copy);
    const inner = this.withValue(dig(copy, key), rest, value);
    if (inner === undefined) delete copy[key];
    // An assignment to `__proto__` would make no key.
    else Object.defineProperty(copy, key, { value: inner, enumerable: true, writable: true, configurable: true });
    return copy;
  }

  remove(...path: Path): void {
    if (this.get(...path) !== undefined) this.set(path, undefined);
  }

  /** Maps are merged key by key. A value that would take the place of another is refused, and an empty one dropped. */
  move(from: Path, to: Path): void {
    const [value, held] = [this.get(...from), this.get(...to)];
    const blocked = to.some((_, i) => !isData(this.get(...to.slice(0, i)) ?? {}));
    if (isData(value) && isData(held)) {
      for (const key of Object.keys(value)) this.move([...from, key], [...to, key]);
    } else if (isEmpty(value) || blocked) {
      // What blocks the way is no map, which the schema refuses.
    } else if (isEmpty(held)) {
      this.trace(to, from);
      this.set(to, value);
    } else if (JSON.stringify(value) !== JSON.stringify(held)) {
      const other = formatPath(this.written(to));
      this.at(...from).error("unknown-key", `This is another name for ${other}, which has another value. Remove one.`);
    }
    this.remove(...from);
  }
}

function childrenOf(schema: Schema): Schema[] {
  const def = (unwrap(schema) as z.core.$ZodTypes)._zod.def;
  if (def.type === "object") return Object.values(def.shape);
  return def.type === "array" ? [def.element] : def.type === "record" ? [def.valueType] : [];
}

interface Survey {
  /** Those of the schema's own fields. */
  readonly own: readonly Spelling[];
  /** Whether there are any, at any depth. Most of a tenant has none, and is not walked. */
  readonly any: boolean;
}

const surveys = new WeakMap<Schema, Survey>();

function survey(schema: Schema): Survey {
  let found = surveys.get(schema);
  if (!found) {
    const children = childrenOf(schema);
    const own = children.flatMap((child) => spellings.get(child) ?? []);
    surveys.set(schema, (found = { own, any: own.length > 0 || children.some((child) => survey(child).any) }));
  }
  return found;
}

export interface Respelt {
  /** The very value that was given, if it has only our own spellings. */
  readonly value: unknown;
  /** Where a path of that value was written. */
  readonly written: (path: Path) => Path;
}

const same = (path: Path) => path;

function walk(schema: Schema | undefined, value: unknown, report: Report, outer: (path: Path) => Path): Respelt {
  if (!schema || !survey(schema).any || !(isData(value) || Array.isArray(value))) return { value, written: same };
  const map = isData(value) ? new Rewrite(value, report, outer) : undefined;
  if (map) for (const spelling of survey(schema).own) spelling(map);
  const written = (path: Path) => map?.written(path) ?? path;

  const entries: [string | number, unknown][] = map ? Object.entries(map.value) : [...(value as unknown[]).entries()];
  const changed = new Map<string | number, Respelt>();
  for (const [key, item] of entries) {
    const inner = walk(childSchema(schema, key), item, report, (path) => outer(written([key, ...path])));
    if (!Object.is(inner.value, item)) changed.set(key, inner);
  }
  if (changed.size === 0) return { value: map?.value ?? value, written };
  const next = entries.map(([key, item]) => [key, changed.has(key) ? changed.get(key)!.value : item] as const);
  return {
    value: map ? Object.fromEntries(next) : next.map(([, item]) => item),
    written(path) {
      const inner = changed.get(path[0]!);
      return written(inner ? [path[0]!, ...inner.written(path.slice(1))] : path);
    },
  };
}

/** Rewrites a value that no schema has read yet, and that may lack any key. Findings have the paths as written. */
export const respell = (schema: Schema, value: unknown, report: Report): Respelt => walk(schema, value, report, same);

/** A key that Cozystack's chart once had in place of today's. Both paths start at the same map. */
export const earlierKey =
  (from: Path, to: Path): Spelling =>
  (map) => {
    if (map.get(...from) === undefined) return;
    const today = formatPath(to);
    map.at(...from).warn("earlier-key", `Cozystack's chart has renamed this key. It is read as ${today}: write that.`);
    map.move(from, to);
  };
