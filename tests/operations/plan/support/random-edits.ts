/** Random edits of a fleet, drawn from the table of every input. */
import fc from "fast-check";
import { expand } from "./edits";
import { rows } from "./inputs";

/** Rows are drawn evenly, or the many keys of addons and images would crowd out those that roll. */
export const anyEdit = (wanted) =>
  fc
    .constantFrom(...rows.filter(wanted))
    .chain((row) => fc.constantFrom(...expand(row.keys)).map((key) => ({ ...row, key })));
