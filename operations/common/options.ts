/** An operation checks its own options, since a program that calls it has no command line to do that. */
import { CannotRun } from "./outcome";

/** For some of the options, a function that says what is wrong with a value. */
type Rules<Options> = { readonly [Key in keyof Options]?: (value: NonNullable<Options[Key]>) => string | undefined };

/** The message names an option as its flag does, like every other message of an operation. */
export function checkOptions<Options extends object>(options: Options, rules: NoInfer<Rules<Options>>): void {
  for (const key of Object.keys(rules) as (keyof Options & string)[]) {
    const value = options[key];
    const problem = value === undefined || value === null ? undefined : rules[key]?.(value);
    if (problem) throw new CannotRun(`--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}: ${problem}`);
  }
}

export const atLeast =
  (least: number) =>
  (value: number): string | undefined =>
    value >= least && Math.floor(value) === value ? undefined : `${value} is not a whole number of at least ${least}.`;

export const someOf =
  (choices: readonly string[]) =>
  (given: readonly string[]): string | undefined => {
    const unknown = given.find((name) => !choices.includes(name));
    return unknown === undefined ? undefined : `${JSON.stringify(unknown)} is not one of ${choices.join(", ")}.`;
  };

/** Unlike a spread, it also fills in an option that is given as `undefined`. */
export function withDefaults<Options extends object, Defaults extends Partial<Options>>(
  options: Options,
  defaults: Defaults,
): Options & Defaults {
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  return { ...defaults, ...(Object.fromEntries(given) as Options) };
}
