import { loadAll } from "js-yaml";

/** The documents of a YAML or JSON text, or undefined if it is neither. The parser's error would quote the text. */
export function parseDocuments(text: string): unknown[] | undefined {
  try {
    // Through JSON, so that an alias which contains itself is refused here and not followed for ever.
    return JSON.parse(JSON.stringify(loadAll(text))) as unknown[];
  } catch {
    return undefined;
  }
}

/** The value of a JSON text, or undefined if it is not one. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
