/** Arithmetic on amounts of resources, and how they are written. */
import { parseQuantity, type Quantity } from "../../components/base/values/quantity";
import type { Amounts } from "./model";

/** Kubernetes counts in thousandths, so this loses nothing, and keeps 0.1 + 0.2 within a limit of 0.3. */
const rounded = (value: number) => (Number.isInteger(value) ? value : Math.round(value * 1000) / 1000);

export const numberOf = (quantity: Quantity | undefined): number | undefined =>
  quantity === undefined ? undefined : parseQuantity(quantity)?.toNumber();

export const amountsOf = (quantities: Readonly<Record<string, Quantity | undefined>> = {}): Amounts =>
  Object.fromEntries(
    Object.entries(quantities).flatMap(([name, quantity]) => {
      const value = numberOf(quantity);
      return value === undefined ? [] : [[name, value]];
    }),
  );

/** Applies a function to the values that each name has in these amounts. */
export function combined(all: readonly Amounts[], join: (values: number[]) => number): Amounts {
  const names = new Set(all.flatMap((amounts) => Object.keys(amounts)));
  return Object.fromEntries([...names].map((name) => [name, rounded(join(all.map((amounts) => amounts[name] ?? 0)))]));
}

export const total = (values: readonly number[]): number => rounded(values.reduce((sum, value) => sum + value, 0));

export const sum = (all: readonly Amounts[]): Amounts => combined(all, total);

export const most = (all: readonly Amounts[]): Amounts => combined(all, (values) => Math.max(...values));

export const times = (amounts: Amounts, factor: number): Amounts => combined([amounts], ([value]) => value! * factor);

export const less = (amounts: Amounts, taken: Amounts): Amounts => combined([amounts, taken], ([a, b]) => a! - b!);

export const positive = (amounts: Amounts): Amounts =>
  Object.fromEntries(Object.entries(amounts).filter(([, value]) => value > 0));

export function bytesText(bytes: number): string {
  const [unit, name] = bytes === 0 || bytes >= 2 ** 30 ? [2 ** 30, "GiB"] : [2 ** 20, "MiB"];
  return `${Number((bytes / unit).toFixed(2))} ${name}`;
}

export const amountText = (name: string, value: number): string =>
  /(memory|storage|hugepages-\w+)$/.test(name) ? bytesText(value) : String(rounded(value));
