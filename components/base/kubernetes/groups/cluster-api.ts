/** The parts of Cluster API's objects that are the same in both API versions. */
import type { LabelSelector } from "kubernetes-types/meta/v1";
import type { Condition, IntOrString } from "../common";

export interface ClusterNetwork {
  readonly pods?: { readonly cidrBlocks: readonly string[] };
  readonly services?: { readonly cidrBlocks: readonly string[] };
}

export interface RolloutStrategy {
  readonly type: "RollingUpdate" | "OnDelete";
  readonly rollingUpdate?: { readonly maxSurge?: IntOrString; readonly maxUnavailable?: IntOrString };
}

export interface MachineAddress {
  readonly type: "Hostname" | "ExternalIP" | "InternalIP" | "ExternalDNS" | "InternalDNS";
  readonly address: string;
}

export interface ReplicaCounts {
  readonly observedGeneration?: number;
  readonly replicas?: number;
  readonly readyReplicas?: number;
  readonly availableReplicas?: number;
}

/** A condition of a Node that makes its Machine unhealthy once it has lasted. */
export type UnhealthyCondition = Pick<Condition, "type" | "status">;

/** What a ClusterResourceSet applies inside a tenant. */
export interface Payload {
  readonly kind: "Secret" | "ConfigMap";
  readonly name: string;
}

export interface ResourceSetSpec {
  readonly strategy?: "ApplyOnce" | "Reconcile";
  readonly clusterSelector: LabelSelector;
  readonly resources?: readonly Payload[];
}

export interface ResourceSetBindingSpec {
  readonly bindings?: readonly {
    readonly clusterResourceSetName: string;
    readonly resources?: readonly (Payload & { readonly applied: boolean; readonly hash?: string })[];
  }[];
}
