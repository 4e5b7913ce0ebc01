import Big from "big.js";

type Scale = [suffix: string, factor: Big];

const DECIMAL = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"].map((unit, i): Scale => [
  unit,
  Big(`1e${3 * i - 9}`),
]);
const BINARY = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"].map((unit, i): Scale => [unit, Big(1024).pow(i)]);

export function amountOf(quantity: string | number): Big {
  const [, digits = "", suffix] = /^\+?(.*?)([a-zA-Z]*)$/.exec(String(quantity)) ?? [];
  const scale = [...DECIMAL, ...BINARY].find(([unit]) => unit === suffix);
  if (!scale) throw new Error(`${quantity} is not a quantity.`);
  return Big(digits).times(scale[1]);
}

/** A quantity as Go writes it back: a whole number, with the largest suffix of its own family that allows one. */
export function canonical(quantity: string | number): string {
  const amount = amountOf(quantity);
  if (amount.eq(0)) return "0";
  const fitting = (scales: Scale[]) => scales.findLast(([, factor]) => amount.mod(factor).eq(0));
  const scale = (String(quantity).endsWith("i") ? fitting(BINARY) : undefined) ?? fitting(DECIMAL);
  return scale ? amount.div(scale[1]).toFixed() + scale[0] : String(quantity);
}
