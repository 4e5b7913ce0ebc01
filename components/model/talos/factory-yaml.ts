/**
 * Writes YAML byte for byte as the Image Factory's Go library does, because a schematic's ID is a hash of that text. No
 * library for JavaScript makes the same choices. A value whose form is not certain is not written at all.
 */
import { isData } from "../../base/values/data";

/** Read as something other than text if it stood bare, and so put in double quotes. */
const typed =
  /^(|~|null|Null|NULL|[yYnN]|yes|Yes|YES|no|No|NO|on|On|ON|off|Off|OFF|true|True|TRUE|false|False|FALSE|-?(0|[1-9]\d{0,14})(\.\d{1,15})?)$/;

/** May be a number, a time or a merge key in one of YAML's many notations. An IPv4 address is none of them. */
const doubtful = /^(?!(\d+\.){3}\d)([-+._]*\d[\d\s_.:,+a-fotxz-]*|[-+]?\.(inf|nan)|<<)$/i;

/** Would be taken for YAML's own punctuation if it stood bare, and so is put in single quotes. */
const punctuated = /^([ #,[\]{}&*!|>'"%@`]|[-?]( |$)|---|\.\.\.)|:( |$)| #| $/;

export function canWriteText(text: string): boolean {
  if (!/^[\n -~\u00a1-\u2027\u202a-\ud7ff]*$/.test(text)) return false;
  if (text.includes("\n")) return !/^\s| \n| $|\n\n$/.test(text);
  return typed.test(text) || !doubtful.test(text);
}

export const canWriteScalar = (value: unknown): boolean =>
  typeof value === "string" ? canWriteText(value) : typeof value === "boolean" || Number.isSafeInteger(value);

export const canWriteKey = (key: string): boolean => /^[A-Za-z][A-Za-z_.-]{0,99}$/.test(key) && !typed.test(key);

/** The order of a Go map's keys, in which a letter comes after any other character. */
export function inGoOrder(map: Readonly<Record<string, unknown>>): Record<string, unknown> {
  const rank = (key: string) => key.replaceAll("_", "/");
  return Object.fromEntries(Object.entries(map).sort(([a], [b]) => (rank(a) < rank(b) ? -1 : 1)));
}

function scalar(value: unknown, indent: string): string {
  if (typeof value !== "string") return `${JSON.stringify(value)}\n`;
  if (value.includes("\n")) {
    const lines = value.replace(/\n$/, "").split("\n");
    return `|${value.endsWith("\n") ? "" : "-"}\n${lines.map((line) => `${line && indent}${line}\n`).join("")}`;
  }
  if (typed.test(value)) return `"${value}"\n`;
  return punctuated.test(value) ? `'${value.replaceAll("'", "''")}'\n` : `${value}\n`;
}

/** Each step of indentation leads to the next multiple of four columns. */
const deeper = (indent: string) => " ".repeat(4 * Math.floor(indent.length / 4) + 4);

/** A map in the order of its keys, less those that are undefined. Lists hold scalars or maps. */
export function factoryYaml(map: Readonly<Record<string, unknown>>, indent = ""): string {
  const inner = deeper(indent);
  const item = (value: unknown) =>
    `${inner}- ${isData(value) ? factoryYaml(value, `${inner}  `).trimStart() : scalar(value, `${inner}  `)}`;
  const entry = ([key, value]: [string, unknown]) => {
    if (value === undefined) return "";
    if (Array.isArray(value)) return `${indent}${key}:\n${value.map(item).join("")}`;
    if (!isData(value)) return `${indent}${key}: ${scalar(value, inner)}`;
    const body = factoryYaml(value, inner);
    return `${indent}${key}:${body ? `\n${body}` : " {}\n"}`;
  };
  return Object.entries(map).map(entry).join("");
}
