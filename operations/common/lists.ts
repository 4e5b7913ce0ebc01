/** Small things that commands do with lists. */

export { groupBy } from "../../components/base/values/groups";

/** `a, b, c and 4 more`, since a message may concern hundreds. */
export function some(names: readonly string[], most = 3): string {
  const rest = names.length - most;
  return rest > 0 ? `${names.slice(0, most).join(", ")} and ${rest} more` : names.join(", ");
}

/** Puts `shard-2` before `shard-10`. */
export const byName = new Intl.Collator("en", { numeric: true }).compare;
