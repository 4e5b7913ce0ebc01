import { loadAll } from "js-yaml";

/** How many times its own length a text may stand for. */
const mostGrowth = 100;

/** The documents of a YAML or JSON text, or undefined if it is neither. The parser's error is dropped, as it could quote a credential. */
export function parseDocuments(text: string): unknown[] | undefined {
  try {
    // Through JSON, so that an alias which contains itself, or stands for far more than the text holds, is refused here.
    let left = mostGrowth * (text.length + 1);
    const counting = (key: string, value: unknown) => {
      left -= 1 + key.length + (typeof value === "string" ? value.length : 0);
      if (left < 0) throw new RangeError("The aliases expand too far");
      return value;
    };
    return JSON.parse(JSON.stringify(loadAll(text), counting)) as unknown[];
  } catch {
    return undefined;
  }
}

/** The value of a JSON text, or undefined if it is not one. The parser's error is dropped for the same reason. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
