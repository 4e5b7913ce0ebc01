import type { Path } from "../../components/base/checks/problems";
import { dig } from "../../components/base/values/data";
import { parseQuantity } from "../../components/base/values/quantity";

const isNested = (value: unknown): value is object => typeof value === "object" && value !== null;

export const isEmpty = (value: unknown): boolean =>
  value === undefined || value === null || value === "" || (isNested(value) && Object.values(value).every(isEmpty));

const quantity = (value: unknown) =>
  typeof value === "string" || typeof value === "number" ? parseQuantity(value) : undefined;

/** Where two values differ by more than spelling. Only paths are returned, since the values may be secret. */
export function differences(one: unknown, other: unknown, path: Path = []): Path[] {
  if (one === other) return [];
  if (isNested(one) && isNested(other)) {
    const keys = [...new Set([...Object.keys(one), ...Object.keys(other)])];
    return keys.flatMap((key) =>
      differences(dig(one, key), dig(other, key), [...path, Array.isArray(one) ? Number(key) : key]),
    );
  }
  const absent = (value: unknown) =>
    value === undefined || value === null || (isNested(value) && Object.keys(value).length === 0);
  if (absent(one) && absent(other)) return [];
  const [a, b] = [quantity(one), quantity(other)];
  return a && b?.eq(a) ? [] : [path];
}
