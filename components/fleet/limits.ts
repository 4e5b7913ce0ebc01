/** Far above real use. They turn a runaway input into a quick refusal. */
export const limits = {
  fileBytes: 16 * 2 ** 20,
  depth: 64,
  /** Values in one file, once its aliases are expanded. */
  values: 2_000_000,
  tenants: 10_000,
};
