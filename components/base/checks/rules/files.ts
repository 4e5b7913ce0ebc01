/** Rules about how a fleet's files and values are written. */
export const fileRules = {
  page: "docs/reference/hazards-files.md",
  hazards: [
    "leading-zero",
    "null-key",
    "broken-character",
    "host-form",
    "kubernetes-name",
    "volume-path",
    "spread",
    "quantity-range",
    "object-size",
  ],
  warnings: [],
} as const;
