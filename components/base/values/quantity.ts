import Big from "big.js";
import { remembered } from "./remembered";

/** A Kubernetes quantity as people write it: `20Gi`, `500m`, `"0.5"` or a bare number. */
export type Quantity = string | number;

export const MiB = new Big(2).pow(20);
export const GiB = new Big(2).pow(30);

const binarySuffixes = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const decimalSuffixes = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const binary = binarySuffixes.map((suffix, i) => ({ suffix, unit: new Big(1024).pow(i + 1) }));
const decimal = decimalSuffixes.map((suffix, i) => ({ suffix, unit: new Big(`1e${3 * i - 9}`) }));
const units = new Map([...binary, ...decimal].map(({ suffix, unit }) => [suffix, unit]));

const parseText = remembered((text) => {
  const match = /^\+?(-?(?:\d{1,30}(?:\.\d{0,30})?|\.\d{1,30})(?:[eE][+-]?\d{1,2})?)([A-Za-z]{0,2})$/.exec(text);
  const unit = match && units.get(match[2]!);
  return unit ? new Big(match[1]!).times(unit) : undefined;
});

/** The exact value of a quantity, or undefined if it is not one. */
export const parseQuantity = (quantity: Quantity): Big | undefined => parseText(String(quantity));

/** The value of a quantity that has already been checked. */
export function amount(quantity: Quantity): Big {
  const value = parseQuantity(quantity);
  if (!value) throw new RangeError(`${JSON.stringify(quantity)} is not a quantity`);
  return value;
}

function largestWholeUnit(value: Big, scale: typeof binary): string | undefined {
  const fit = scale.findLast(({ unit }) => value.mod(unit).eq(0));
  return fit && value.div(fit.unit).toFixed() + fit.suffix;
}

function spelling(spell: (value: Big) => string): (value: Big) => string {
  const known = remembered((text) => spell(new Big(text)));
  return (value) => known(value.toString());
}

/** Cores in the one spelling that the API server writes back: `200m`, `2`. */
export const formatCores = spelling((value) =>
  value.eq(0) ? "0" : largestWholeUnit(value.round(9, Big.roundUp), decimal)!,
);

/**
 * Bytes in a spelling that depends on the value alone and that the API server leaves as it is.
 * It is part of template hashes, so it may never change.
 */
export const formatBytes = spelling((value) => {
  const bytes = value.round(0, Big.roundUp);
  if (bytes.eq(0)) return "0";
  const inDecimal = largestWholeUnit(bytes, decimal)!;
  const inBinary = largestWholeUnit(bytes, binary);
  return inBinary && inBinary.length <= inDecimal.length + 1 ? inBinary : inDecimal;
});

export const floor = (value: Big): Big => value.round(0, Big.roundDown);
export const ceil = (value: Big): Big => value.round(0, Big.roundUp);
