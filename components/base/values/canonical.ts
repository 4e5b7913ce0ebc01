import { hash } from "node:crypto";
import { isData, sortedEntries } from "./data";

/**
 * JSON with sorted keys, no undefined values and only ASCII. Template names and the text of immutable machine configs
 * are made from it, so it is a stored format. The language standard fixes its output, which no YAML library promises.
 */
export function canonicalJson(value: unknown, indent?: number): string {
  const sorted = (_: string, item: unknown) => (isData(item) ? Object.fromEntries(sortedEntries(item)) : item);
  return JSON.stringify(value, sorted, indent).replace(
    /[\u007f-\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export const sha256 = (text: string): string => hash("sha256", text);

export const shortHash = (value: unknown): string => sha256(canonicalJson(value)).slice(0, 10);
