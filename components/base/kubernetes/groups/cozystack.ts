/** `cozystack.io`. */
import type { Labels } from "../common";

export interface WorkloadMonitorSpec {
  readonly kind?: string;
  readonly type?: string;
  readonly selector: Labels;
  readonly replicas?: number;
  readonly minReplicas?: number;
}

export interface WorkloadMonitor {
  readonly apiVersion: "cozystack.io/v1alpha1";
  readonly kind: "WorkloadMonitor";
  readonly spec?: WorkloadMonitorSpec;
}
