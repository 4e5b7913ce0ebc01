/** Joins the policies to CrossGuard's SDK, which serves a pack to plain Pulumi. */
import { type PolicyPackArgs, UnknownValueError } from "@pulumi/policy";
import type { Data } from "../components/base/values/data";
import { unknown } from "./objects/field";
import { policiesOf } from "./policies";
import type { Pack } from "./rules";

/**
 * A copy of the engine's properties with a marker for each unknown value. Reading such a value in the original throws,
 * and CrossGuard would then let the rule pass.
 */
function marked(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  const child = (key: string) => {
    try {
      return marked((value as Data)[key]);
    } catch (error) {
      if (error instanceof UnknownValueError) return unknown;
      throw error;
    }
  };
  const keys = Object.keys(value);
  return Array.isArray(value) ? keys.map(child) : Object.fromEntries(keys.map((key) => [key, child(key)]));
}

/** The arguments of a `PolicyPack`. */
export const packArguments = (pack: Pack): PolicyPackArgs => ({
  enforcementLevel: pack.level,
  policies: policiesOf(pack, ({ props }) => marked(props) as Data),
});
