/** Rules about the API server, mirrors, schematics and pasted forms. */
export const controlPlaneRules = {
  page: "docs/reference/hazards-control-plane.md",
  hazards: ["apiserver-flag", "feature-gate", "mirror-tls", "extension-name"],
  warnings: ["mirror-path", "unknown-extension", "earlier-key"],
} as const;
