/** `cluster.x-k8s.io/v1beta2` and `addons.cluster.x-k8s.io/v1beta2`. */
import type { LabelSelector } from "kubernetes-types/meta/v1";
import type { Conditions, IntOrString, TemplateMetadata, Time } from "../common";
import type {
  ClusterNetwork,
  MachineAddress,
  ReplicaCounts,
  ResourceSetBindingSpec,
  ResourceSetSpec,
  RolloutStrategy,
  UnhealthyCondition,
} from "./cluster-api";

/** It names an object in the same namespace. Cluster API finds the version from a label on the object's CRD. */
export interface Reference {
  readonly apiGroup: string;
  readonly kind: string;
  readonly name: string;
}

export interface Cluster {
  readonly apiVersion: "cluster.x-k8s.io/v1beta2";
  readonly kind: "Cluster";
  readonly spec?: {
    readonly paused?: boolean;
    readonly clusterNetwork?: ClusterNetwork;
    readonly controlPlaneEndpoint?: { readonly host?: string; readonly port?: number };
    readonly controlPlaneRef?: Reference;
    readonly infrastructureRef?: Reference;
  };
  readonly status?: Conditions;
}

export interface MachineSpec {
  readonly clusterName: string;
  readonly version?: string;
  readonly failureDomain?: string;
  readonly providerID?: string;
  readonly bootstrap: { readonly configRef?: Reference; readonly dataSecretName?: string };
  readonly infrastructureRef: Reference;
  readonly deletion?: { readonly nodeDrainTimeoutSeconds?: number };
}

export interface MachineTemplate {
  readonly metadata?: TemplateMetadata;
  readonly spec: MachineSpec;
}

export interface Machine {
  readonly apiVersion: "cluster.x-k8s.io/v1beta2";
  readonly kind: "Machine";
  readonly spec?: MachineSpec;
  readonly status?: Conditions & {
    readonly initialization?: { readonly infrastructureProvisioned?: boolean };
    readonly nodeRef?: { readonly name: string };
    readonly addresses?: readonly MachineAddress[];
    /** When its phase last changed. */
    readonly lastUpdated?: string;
  };
}

export interface MachineSet {
  readonly apiVersion: "cluster.x-k8s.io/v1beta2";
  readonly kind: "MachineSet";
  readonly spec?: {
    readonly clusterName: string;
    readonly replicas?: number;
    readonly selector: LabelSelector;
    readonly template: MachineTemplate;
  };
  readonly status?: Conditions & ReplicaCounts;
}

export interface MachineDeploymentSpec {
  readonly clusterName: string;
  readonly replicas?: number;
  readonly paused?: boolean;
  readonly selector: LabelSelector;
  readonly rollout?: { readonly strategy?: RolloutStrategy; readonly after?: Time };
  readonly template: MachineTemplate;
}

export interface MachineDeployment {
  readonly apiVersion: "cluster.x-k8s.io/v1beta2";
  readonly kind: "MachineDeployment";
  readonly spec?: MachineDeploymentSpec;
  readonly status?: Conditions & ReplicaCounts & { readonly upToDateReplicas?: number };
}

export interface MachineHealthCheckSpec {
  readonly clusterName: string;
  readonly selector: LabelSelector;
  readonly checks?: {
    readonly nodeStartupTimeoutSeconds?: number;
    readonly unhealthyNodeConditions?: readonly (UnhealthyCondition & { readonly timeoutSeconds: number })[];
  };
  readonly remediation?: {
    readonly triggerIf?: { readonly unhealthyLessThanOrEqualTo?: IntOrString; readonly unhealthyInRange?: string };
  };
}

export interface MachineHealthCheck {
  readonly apiVersion: "cluster.x-k8s.io/v1beta2";
  readonly kind: "MachineHealthCheck";
  readonly spec?: MachineHealthCheckSpec;
  readonly status?: Conditions;
}

export interface ClusterResourceSet {
  readonly apiVersion: "addons.cluster.x-k8s.io/v1beta2";
  readonly kind: "ClusterResourceSet";
  readonly spec?: ResourceSetSpec;
  readonly status?: Conditions;
}

export interface ClusterResourceSetBinding {
  readonly apiVersion: "addons.cluster.x-k8s.io/v1beta2";
  readonly kind: "ClusterResourceSetBinding";
  readonly spec?: ResourceSetBindingSpec;
}
