import type { SecurityContext } from "kubernetes-types/core/v1";

/** Meets the `restricted` Pod Security Standard, with a read-only root as well. */
export const restrictedContainer = {
  runAsNonRoot: true,
  runAsUser: 65532,
  readOnlyRootFilesystem: true,
  allowPrivilegeEscalation: false,
  capabilities: { drop: ["ALL"] },
  seccompProfile: { type: "RuntimeDefault" },
} satisfies SecurityContext;
