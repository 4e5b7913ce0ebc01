/** Far above real use. They turn a runaway input into a quick refusal. */
export const limits = {
  fileBytes: 16 * 2 ** 20,
  depth: 64,
  /** In all files together, with aliases expanded. */
  values: 2_000_000,
  /** In all keys and values together, with aliases expanded. */
  characters: 64_000_000,
  tenants: 10_000,
  pools: 50_000,
} as const;

/** What is left of the limits that a fleet's files share. */
export type Allowance = Record<"values" | "characters", number>;
