/**
 * Writes data in the layout of js-yaml's `dump`, which takes ten times as long and overflows the stack on a text of a
 * few megabytes. The library still decides how any but the plainest text is quoted.
 */
import { dump } from "js-yaml";
import { type Data, isData, withoutUndefined } from "./data";

const dumped = (value: unknown) => dump(value, { noRefs: true, lineWidth: -1 });

/** Longer texts are not shown to the library. */
const longText = 100_000;

/** A YAML reader refuses or changes these characters, which JSON leaves as they are. */
const doubleQuoted = (text: string) =>
  JSON.stringify(text).replace(
    /[\x7f-\xa0\u2028\u2029\ufeff\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

/** A name, an address or a flag. A word that YAML reads as a boolean or as null has no digit, and five letters at most. */
const name = /^(?:--)?[a-z](?:[\w.,:/=@-]{4,200}[\w/]|\w{0,3}\d)$/i;

const isPlainBlock = (text: string) => text.includes("\n") && !/^[ \n]|[^\n -~]/.test(text) && !text.endsWith("\n\n");

/** Empty lines stay empty. */
const indented = (text: string, margin: string) => text.replace(/\n(?!\n|$)/g, margin);

/** A fleet repeats a few hundred texts. Keys are made with `join`, whose result is quicker to copy than that of `+`. */
function remembering(spell: (text: string) => string): (text: string) => string {
  const known = new Map<string, string>();
  return (text) => {
    let spelt = known.get(text);
    if (spelt !== undefined) return spelt;
    spelt = spell(text);
    if (known.size === 5000) known.clear();
    if (text.length <= 2000) known.set(text, spelt);
    return spelt;
  };
}

/** Go also takes `0X1F`, `-0o7` and `1_e3` for numbers, which the library leaves without quotes. */
const isNumberInGo = (text: string) =>
  /^[-+.\d]/.test(text) &&
  /^[-+]?(?:0x[\da-f]+|0o[-+]?[0-7]+|0b[-+]?[01]+|(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?)$/i.test(
    text.replaceAll("_", ""),
  );

/** With its colon. One that is long or has several lines is written as `? key`, with the colon on a line of its own. */
function spellKey(key: string): string {
  if (key.length > longText) return `? ${doubleQuoted(key)}\n:`;
  const spelt = dumped({ [key]: 0 }).slice(0, -" 0\n".length);
  return isNumberInGo(key) && !spelt.includes("'") ? spelt.replace(key, `'${key}'`) : spelt;
}

/** As it follows the colon of a top-level key. */
const spellValue = remembering((text) => {
  if (text.length > longText) return ` ${doubleQuoted(text)}`;
  if (isNumberInGo(text)) return ` '${text}'`;
  return dumped({ a: text, b: 0 }).slice("a:".length, -"\nb: 0\n".length);
});

/** The entries of the maps and lists at one depth. */
class Level {
  private next?: Level;
  private readonly key = remembering((key) => indented(spellKey(key), this.margin));
  private readonly keyOnNewLine = remembering((key) => [this.margin, this.key(key)].join(""));

  /** @param margin A line break and the spaces of the next line. */
  constructor(private readonly margin: string) {}

  private get inner(): Level {
    return (this.next ??= new Level([this.margin, "  "].join("")));
  }

  /**
   * Empty if there is no entry.
   * @param first What comes before the first entry, if that is not to start a line.
   */
  entries(value: unknown[] | Data, first?: string): string {
    let text = "";
    if (Array.isArray(value)) {
      for (const item of value) text += `${text ? this.margin : (first ?? this.margin)}-${this.value(item, " ")}`;
      return text;
    }
    for (const key of Object.keys(value)) {
      const item = value[key];
      if (item === undefined) continue;
      text += text || first === undefined ? this.keyOnNewLine(key) : first + this.key(key);
      text += this.value(item);
    }
    return text;
  }

  /** As it follows its colon or dash. */
  private value(value: unknown, first?: string): string {
    if (typeof value === "string") return this.text(value);
    if (typeof value === "boolean" || Number.isSafeInteger(value)) return ` ${value as number}`;
    if (Array.isArray(value)) return this.inner.entries(value, first) || " []";
    if (isData(value)) return this.inner.entries(value, first) || " {}";
    const [plain] = withoutUndefined([value]);
    return plain === null || typeof plain === "number" ? ` ${dumped(plain).trimEnd()}` : this.value(plain, first);
  }

  private text(text: string): string {
    if (name.test(text)) return ` ${text}`;
    if (text.length > 200 && isPlainBlock(text)) {
      const { margin } = this.inner;
      const [header, lines] = text.endsWith("\n") ? [" |", text.slice(0, -1)] : [" |-", text];
      return header + margin + indented(lines, margin);
    }
    const spelt = spellValue(text);
    return spelt[1] === "|" ? indented(spelt, this.margin) : spelt;
  }
}

const topLevel = new Level("\n");

/** One document, without the keys whose value is undefined. */
export function yamlText(value: unknown): string {
  const text = Array.isArray(value) || isData(value) ? topLevel.entries(value, "") : "";
  if (!text) return dumped(withoutUndefined(value));
  // A text that keeps its empty lines would take in those after it.
  return text.endsWith("\n") ? `${text}\n...\n` : `${text}\n`;
}
