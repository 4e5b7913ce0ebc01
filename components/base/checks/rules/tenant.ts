/** Rules about workers, ranges and addons. */
export const tenantRules = {
  page: "docs/reference/hazards.md",
  hazards: [
    "worker-disk",
    "worker-memory",
    "gpu-driver-missing",
    "gpu-missing",
    "gpu-operator-driver",
    "pod-range",
    "service-range",
    "name-collision",
  ],
  warnings: [
    "worker-disk-low",
    "worker-memory-low",
    "apiserver-memory",
    "gpu-driver-unloaded",
    "gpu-toolkit",
    "module-missing",
    "values-override",
    "tainted-pools",
  ],
} as const;
