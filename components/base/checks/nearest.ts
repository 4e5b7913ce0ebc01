import { distance } from "fastest-levenshtein";

/** The candidate that a mistyped word most likely means. */
export function nearest(word: string, candidates: readonly string[]): string | undefined {
  const typed = word.slice(0, 100).toLowerCase();
  let [best, least]: [string | undefined, number] = [undefined, Infinity];
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - typed.length) >= least) continue;
    const cost = distance(typed, candidate.toLowerCase());
    if (cost < least) [best, least] = [candidate, cost];
  }
  return best;
}

/** The nearest candidate, if the word is close enough to pass for a misspelling of it. */
export function meant(word: string, candidates: readonly string[]): string | undefined {
  const near = nearest(word, candidates);
  if (near === undefined) return undefined;
  // Two letters that have changed places count as two.
  const allowed = near.length < 4 ? 0 : Math.max(2, near.length / 4);
  return distance(word.slice(0, 100).toLowerCase(), near.toLowerCase()) <= allowed ? near : undefined;
}

const sortedLetters = (word: string) => [...word.toLowerCase()].sort().join("");

/** The known key that an unknown one is a misspelling of. Keys are short, and two edits turn `zone` into `name`. */
export function meantKey(key: string, known: readonly string[]): string | undefined {
  const near = nearest(key, known);
  if (near === undefined || key.length > 100) return undefined;
  const edits = distance(key.toLowerCase(), near.toLowerCase());
  const isSwap = edits === 2 && sortedLetters(key) === sortedLetters(near);
  return isSwap || edits <= Math.max(1, Math.max(key.length, near.length) / 4) ? near : undefined;
}
