import { randomInt } from "node:crypto";

/** The inputs of RandomPassword. Every class of characters is on unless it is turned off. */
export interface PasswordRules {
  readonly length: number;
  readonly lower?: boolean;
  readonly upper?: boolean;
  readonly numeric?: boolean;
  readonly number?: boolean;
  readonly special?: boolean;
  readonly overrideSpecial?: string;
  readonly minLower?: number;
  readonly minUpper?: number;
  readonly minNumeric?: number;
  readonly minSpecial?: number;
}

const LETTERS = "abcdefghijklmnopqrstuvwxyz";

const draw = (alphabet: string, count: number) =>
  Array.from({ length: count }, () => alphabet.charAt(randomInt(alphabet.length)));

export function generatePassword(rules: PasswordRules): string {
  const classes = [
    { on: rules.lower, least: rules.minLower, alphabet: LETTERS },
    { on: rules.upper, least: rules.minUpper, alphabet: LETTERS.toUpperCase() },
    { on: rules.numeric ?? rules.number, least: rules.minNumeric, alphabet: "0123456789" },
    { on: rules.special, least: rules.minSpecial, alphabet: rules.overrideSpecial || "!@#$%&*()-_=+[]{}<>:?" },
  ];
  const allowed = classes.map(({ on, alphabet }) => (on === false ? "" : alphabet)).join("");
  const required = classes.flatMap(({ least, alphabet }) => draw(alphabet, least ?? 0));
  if (!allowed) throw new Error("A password needs at least one class of characters.");
  const shortest = Math.max(1, required.length);
  if (!(rules.length >= shortest)) throw new Error(`The password's length must be at least ${shortest}.`);

  const password = draw(allowed, rules.length - required.length);
  for (const character of required) password.splice(randomInt(password.length + 1), 0, character);
  return password.join("");
}
