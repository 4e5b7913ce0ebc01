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

/** A deep copy without the keys whose value is undefined. */
export const withoutUndefined = <T>(value: T): T => JSON.parse(JSON.stringify(value)) as T;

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
