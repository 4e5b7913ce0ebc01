import { longestText } from "../../base/checks/fields";
import { mostFindings } from "../../base/checks/problems";
import { mostCustomAddons } from "../addons/custom";

/** Far above real use. They turn a runaway input into a quick refusal. */
export const limits = {
  fileBytes: 16 * 2 ** 20,
  /** All files together. */
  fleetBytes: 128 * 2 ** 20,
  depth: 64,
  /** In all files together, with aliases expanded. */
  values: 2_000_000,
  /** In all keys and values together, with aliases expanded. */
  characters: 64_000_000,
  /** In one map. Every step after parsing is slow on a larger one, and no object could hold it. */
  keys: 200_000,
  tenants: 10_000,
  pools: 50_000,
  /** Those that are on, in one tenant. */
  customAddons: mostCustomAddons,
  /** In one field, other than a Helm value. */
  text: longestText,
  /** More are not listed. */
  problems: mostFindings,
} as const;

/** What is left of the limits that a fleet's files share. */
export type Allowance = Record<"values" | "characters", number>;
