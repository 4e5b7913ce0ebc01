import { diffLoaded } from "../../../operations/diff/run";
import { check, resolved } from "../../support/fleets";

/** The diff of two fleets that are given as data or as text. */
export const diffOf = (old, next) =>
  diffLoaded(
    { name: "old", path: "old", fleet: resolved(old) },
    { name: "new", path: "new", ...check(next), named: (problem) => problem },
  );

export const errorsOf = ({ problems }) => problems.filter(({ severity }) => severity === "error");
