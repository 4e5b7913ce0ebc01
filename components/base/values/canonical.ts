import { hash } from "node:crypto";
import { jsonCopy } from "./data";

function sortedJson(value: unknown, indent: number | undefined, escaped: RegExp): string {
  return JSON.stringify(jsonCopy(value, true), null, indent).replace(
    escaped,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/**
 * JSON with sorted keys, no undefined values and only ASCII. Template names and the text of immutable machine configs
 * are made from it, so it is a stored format. The language standard fixes its output, which no YAML library promises.
 */
export const canonicalJson = (value: unknown, indent?: number): string => sortedJson(value, indent, /[\u007f-\uffff]/g);

/** The same for a reader of YAML, in which a character beyond U+FFFF stays as it is: Go refuses an escaped pair. */
export const canonicalYaml = (value: unknown): string => sortedJson(value, 2, /[\u007f-\uffff]/gu);

export const sha256 = (text: string): string => hash("sha256", text);

export const shortHash = (value: unknown): string => sha256(canonicalJson(value)).slice(0, 10);
