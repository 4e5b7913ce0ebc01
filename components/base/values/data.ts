export type Data = Record<string, unknown>;

export function isData(value: unknown): value is Data {
  if (typeof value !== "object" || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

/** The value under a path of keys and indexes, or undefined where the path leaves the data. */
export function dig(value: unknown, ...path: readonly (string | number)[]): unknown {
  return path.reduce<unknown>(
    (at, key) => (typeof at === "object" && at !== null && Object.hasOwn(at, key) ? (at as Data)[key] : undefined),
    value,
  );
}

export function digText(value: unknown, ...path: readonly (string | number)[]): string | undefined {
  const found = dig(value, ...path);
  return typeof found === "string" ? found : undefined;
}

export function digList(value: unknown, ...path: readonly (string | number)[]): unknown[] {
  const found = dig(value, ...path);
  return Array.isArray(found) ? found : [];
}

/** Maps merge key by key; lists and scalars are replaced, as in Helm values. */
export function deepMerge(base: Data, over: Data): Data {
  const merged = Object.entries(over).map(([key, value]) => {
    const under = dig(base, key);
    return [key, isData(under) && isData(value) ? deepMerge(under, value) : value] as const;
  });
  return Object.fromEntries([...Object.entries(base), ...merged]);
}

/** In code-unit order, which no locale affects. Most maps are small, and `sort` takes long to start. */
function sortedKeys(map: Data): string[] {
  const keys = Object.keys(map);
  if (keys.length > 12) return keys.sort();
  for (let next = 1; next < keys.length; next++) {
    const key = keys[next]!;
    let at = next;
    for (; at > 0 && keys[at - 1]! > key; at--) keys[at] = keys[at - 1]!;
    keys[at] = key;
  }
  return keys;
}

function throughJson(value: unknown, sorted: boolean): unknown {
  const order = (_: string, item: unknown) => (sorted && isData(item) ? Object.fromEntries(sortedEntries(item)) : item);
  const text = JSON.stringify(value, order) as string | undefined;
  return text && JSON.parse(text);
}

/**
 * What a trip through JSON would give, in a fraction of the time. Undefined for a value that JSON leaves out.
 * @param sorted Whether to sort the keys of each map.
 */
export function jsonCopy(value: unknown, sorted: boolean): unknown {
  if (typeof value === "string" || typeof value === "boolean" || value === undefined) return value;
  if (typeof value === "number" && Number.isFinite(value)) return value || 0;
  if (Array.isArray(value)) {
    const items: unknown[] = [];
    for (const item of value) items.push(jsonCopy(item, sorted) ?? null);
    return items;
  }
  if (!isData(value)) return throughJson(value, sorted);
  const copy: Data = {};
  for (const key of sorted ? sortedKeys(value) : Object.keys(value)) {
    if (key === "__proto__" || key === "toJSON") return throughJson(value, sorted);
    const item = jsonCopy(value[key], sorted);
    if (item !== undefined) copy[key] = item;
  }
  return copy;
}

/** A deep copy without the keys whose value is undefined. */
export const withoutUndefined = <T>(value: T): T => jsonCopy(value, false) as T;

/** A map without the keys whose value is undefined, for a field whose type allows no such value. */
export const definedEntries = <T>(map: Readonly<Record<string, T | undefined>>): Record<string, T> =>
  Object.fromEntries(Object.entries(map).filter((entry): entry is [string, T] => entry[1] !== undefined));

/** Undefined for an empty list or map: controllers drop those, which would show as a diff in every preview. */
export function unlessEmpty<T extends object>(value: T | undefined): T | undefined {
  return value && Object.keys(value).length > 0 ? value : undefined;
}

/** Entries in code-unit order of their keys, which no locale affects. */
export function sortedEntries<T>(record: Readonly<Record<string, T>>): [string, T][] {
  return Object.entries(record).sort(([a], [b]) => (a < b ? -1 : 1));
}

/** The indexes of the items that repeat an earlier one. */
export function repeats<T>(items: readonly T[], key: (item: T) => unknown = (item) => item): number[] {
  const seen = new Set<unknown>();
  return items.flatMap((item, index) => (seen.size === seen.add(key(item)).size ? [index] : []));
}
