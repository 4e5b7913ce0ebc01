/**
 * Counts the values that a YAML text spells out, without building any. The parser holds about 200 bytes for each before
 * it returns the first, and has no limit of its own. The lexer of the package `yaml` takes seconds for it.
 */

const plainEndInBlock = /:(?![^ \t\n])|[ \t]#|\n/g;
const plainEndInFlow = /[,[\]{}]|:(?![^ \t\n,[\]{}])|[ \t\n]#/g;
const propertyEnd = /[ \t\n,[\]{}]/g;
const doubleQuoteOrEscape = /["\\]/g;
const notSpace = /[^ ]/g;
const documentMark = /(?:---|\.\.\.)(?![^ \t\n])/y;

const isBlank = (character: string | undefined) =>
  character === undefined || character === " " || character === "\n" || character === "\t";

function find(text: string, what: RegExp | string, from: number): number {
  if (typeof what !== "string") what.lastIndex = from;
  const index = typeof what === "string" ? text.indexOf(what, from) : (what.exec(text)?.index ?? -1);
  return index < 0 ? text.length : index;
}

function isDocumentMark(text: string, at: number): boolean {
  documentMark.lastIndex = at;
  return documentMark.test(text);
}

function afterDoubleQuotes(text: string, start: number): number {
  let at = find(text, doubleQuoteOrEscape, start + 1);
  while (text[at] === "\\") at = find(text, doubleQuoteOrEscape, at + 2);
  return at + 1;
}

/** The end of the last line of a text that goes on for as long as lines are indented further than its key or dash. */
function endOfText(text: string, from: number, parentColumn: number): number {
  for (let end = find(text, "\n", from); end < text.length; end = find(text, "\n", end + 1)) {
    if (text[end + 1] === "\n") continue;
    const first = find(text, notSpace, end + 1);
    if ((first - end - 1 <= parentColumn && text[first] !== "\n") || isDocumentMark(text, end + 1)) return end;
  }
  return text.length;
}

/** The offset at which the text has more than `most` values, if it has. An alias counts as one. */
export function offsetPast(text: string, most: number): number | undefined {
  if (text.length < most) return undefined;
  const brackets: string[] = [];
  let count = 0;
  /** Whether the document, or the entry between brackets, has been counted. */
  let counted = false;
  let [lineStart, parentColumn, keyColumn, askedColumn] = [0, -1, -1, -1];

  for (let at = 0; at < text.length;) {
    const start = at++;
    const character = text[start]!;
    const inFlow = brackets.length > 0;
    if (character === "\n") [lineStart, keyColumn] = [at, -1];
    if (isBlank(character)) continue;
    const column = start - lineStart;

    if (character === "#" || (character === "%" && column === 0)) at = find(text, "\n", at);
    else if (column === 0 && isDocumentMark(text, start)) {
      counted = character === "-";
      if (counted) count++;
      [at, parentColumn, askedColumn, brackets.length] = [start + 3, -1, -1, 0];
    } else if (inFlow && (character === "," || character === "]" || character === "}")) {
      counted = character !== ",";
      if (counted) brackets.pop();
    } else {
      if (!counted) count++;
      counted = true;
      const isFirst = keyColumn < 0;
      if (isFirst) keyColumn = column;
      if (character === "[" || character === "{") {
        // Nesting this deep is refused by the parser, long before it has cost anything.
        if (brackets.push(character) > 1000) return undefined;
        counted = false;
      } else if (inFlow && (character === ":" || character === "?") && isFlowIndicator(text, start)) {
        // A pair in a list is a map with one value.
        if (brackets.at(-1) === "[") {
          count++;
          brackets[brackets.length - 1] = "pair";
        }
      } else if (!inFlow && (character === "-" || character === "?" || character === ":") && isBlank(text[at])) {
        if (character === ":" && isFirst && column === askedColumn) askedColumn = -1;
        else count++;
        if (character === "?") askedColumn = column;
        [parentColumn, keyColumn] = [keyColumn, -1];
      } else if (character === '"') at = afterDoubleQuotes(text, start);
      else if (character === "'") at = find(text, "'", at) + 1;
      else if (character === "&" || character === "*" || character === "!") at = find(text, propertyEnd, at);
      else if (inFlow) at = find(text, plainEndInFlow, at);
      else {
        if (character !== "|" && character !== ">") at = find(text, plainEndInBlock, at);
        if (text[at] !== ":") at = endOfText(text, at, parentColumn);
      }
    }
    if (inFlow && character === "," && brackets.at(-1) === "pair") brackets[brackets.length - 1] = "[";
    if (count > most) return start;
  }
  return undefined;
}

/** After quotes or a bracket, as in JSON, a colon needs no space behind it. */
const isFlowIndicator = (text: string, at: number) =>
  isBlank(text[at + 1]) || (text[at] === ":" && (/[,[\]{}]/.test(text[at + 1]!) || /["'\]}]/.test(text[at - 1]!)));
