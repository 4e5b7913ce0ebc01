/** What `verify` reports. */
import type { Finding } from "../../components/base/checks/finding";
import type { Link } from "../status/diagnosis";

/** In the order in which they run. */
export const stepNames = [
  "control-plane",
  "join",
  "scale",
  "roll",
  "pod",
  "volume",
  "load-balancer",
  "delete",
] as const;

export type StepName = (typeof stepNames)[number];

/** The links of `status`, and those that only a tenant with a workload can show. */
export type VerifyLink = Link | "autoscaler" | "pod" | "dns" | "volume" | "load-balancer";

export interface StepReport {
  readonly step: StepName;
  readonly result: "passed" | "failed" | "skipped";
  readonly seconds: number;
  /** What was seen, or why the step was not tried. */
  readonly message: string;
  /** Of a step that failed: the first broken link, and what to do about it. */
  readonly link?: VerifyLink;
  readonly remedy?: string;
}

export interface Verification {
  /** The throwaway tenant, as `namespace/name`. */
  readonly tenant: string;
  readonly stack: string;
  readonly steps: StepReport[];
  /** By controller. Null for one that was not found. */
  readonly versions: Record<string, string | null>;
  /** Whether the tenant was left running on purpose. */
  readonly kept: boolean;
  /** The objects that could not be removed, each as `Kind namespace/name`. */
  readonly leftovers: string[];
  readonly interrupted: boolean;
}

/** What a step saw instead of what it waited for. `status` may know an earlier cause. */
export type Obstacle = Omit<Finding<"remedy">, "severity"> & { readonly link: VerifyLink };

export class StepFailed extends Error {
  constructor(readonly obstacle: Obstacle) {
    super(obstacle.message);
  }
}
