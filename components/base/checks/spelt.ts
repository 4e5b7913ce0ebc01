/** Unquoted YAML values that tools read in different ways. Which reading is right depends on the field. */
import type { Report } from "./problems";

/** A number or a switch whose spelling says more than its value: `1.30` is not version 1.3, and `no` may be a name. */
export class Spelt {
  constructor(
    readonly value: number | boolean,
    readonly text: string,
  ) {}
}

export const asOctal = (text: string): number | undefined =>
  /^[-+]?0[0-7]+$/.test(text) ? parseInt(text, 8) : undefined;

const isFileMode = ({ path }: Report) => /mode$/i.test(String(path.at(-1)));

/** Digits that are taken in base ten, as a release took them, though they look like another number in base eight. */
export function leadingZeroProblem(text: string): string | undefined {
  const [value, octal] = [Number(text), asOctal(text)];
  if (octal === undefined || octal === value) return undefined;
  return `${text.slice(0, 40)} is taken as ${value}, but without quotes it is ${octal} to Helm and kubectl. Write the number without leading zeros.`;
}

/** A number in quotes. */
export function readDigits(text: string, report: Report): number {
  if (isFileMode(report)) return asOctal(text) ?? Number(text);
  report.hazard("leading-zero", leadingZeroProblem(text), text);
  return Number(text);
}

function readNumber(value: number, text: string, report: Report): number | undefined {
  const octal = asOctal(text) ?? value;
  if (Object.is(octal, value) || isFileMode(report)) return octal;
  report.error(
    "value",
    `${text.slice(0, 40)} is ${octal} to Helm and kubectl, and ${value} in YAML 1.2. Write the number without leading zeros.`,
  );
  return undefined;
}

/** The value in a field that wants a number or a switch. A file mode with a leading zero is octal, as in Kubernetes. */
export const readTyped = ({ value, text }: Spelt, report: Report): unknown =>
  typeof value === "number" ? readNumber(value, text, report) : value;

/** The value among Helm values, whose types nothing states. It is read as Helm would, with a warning if that is lossy. */
export function readUntyped(spelt: Spelt, report: Report): unknown {
  const value = readTyped(spelt, report);
  const text = spelt.text.slice(0, 40);
  if (typeof value === "number" && !(Math.abs(value) <= Number.MAX_SAFE_INTEGER)) {
    report.error("value", "This number cannot be passed on exactly. Put it in quotes.");
    return undefined;
  }
  if (value !== undefined && /^(y|n|yes|no|on|off|\d+\.\d+0)$/i.test(text)) {
    const read = JSON.stringify(value);
    report.warn("ambiguous-value", `${text} is read as ${read}, as Helm does. Write ${read}, or "${text}" for text.`);
  }
  return value;
}
