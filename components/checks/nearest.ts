import { distance } from "fastest-levenshtein";

/** The candidate that a mistyped word most likely means. */
export function nearest(word: string, candidates: readonly string[]): string | undefined {
  const typed = word.slice(0, 100).toLowerCase();
  const cost = (candidate: string) => distance(typed, candidate.toLowerCase());
  return candidates.reduce<string | undefined>(
    (best, candidate) => (best === undefined || cost(candidate) < cost(best) ? candidate : best),
    undefined,
  );
}
