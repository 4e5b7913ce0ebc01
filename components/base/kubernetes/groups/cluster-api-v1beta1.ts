/** `cluster.x-k8s.io/v1beta1` and `addons.cluster.x-k8s.io/v1beta1`. */
import type { LabelSelector } from "kubernetes-types/meta/v1";
import type { Conditions, Duration, IntOrString, TemplateMetadata, Time } from "../common";
import type {
  ClusterNetwork,
  MachineAddress,
  ReplicaCounts,
  ResourceSetBindingSpec,
  ResourceSetSpec,
  RolloutStrategy,
  UnhealthyCondition,
} from "./cluster-api";

export interface Reference {
  readonly apiVersion?: string;
  readonly kind?: string;
  readonly name?: string;
  readonly namespace?: string;
}

interface Status extends Conditions {
  /** The conditions as the next API version reports them. */
  readonly v1beta2?: Conditions;
}

export interface Cluster {
  readonly apiVersion: "cluster.x-k8s.io/v1beta1";
  readonly kind: "Cluster";
  readonly spec?: {
    readonly paused?: boolean;
    readonly clusterNetwork?: ClusterNetwork;
    readonly controlPlaneEndpoint?: { readonly host?: string; readonly port?: number };
    readonly controlPlaneRef?: Reference;
    readonly infrastructureRef?: Reference;
  };
  readonly status?: Status;
}

export interface MachineSpec {
  readonly clusterName: string;
  readonly version?: string;
  readonly failureDomain?: string;
  readonly providerID?: string;
  readonly bootstrap: { readonly configRef?: Reference; readonly dataSecretName?: string };
  readonly infrastructureRef: Reference;
  readonly nodeDrainTimeout?: Duration;
}

export interface MachineTemplate {
  readonly metadata?: TemplateMetadata;
  readonly spec?: MachineSpec;
}

export interface Machine {
  readonly apiVersion: "cluster.x-k8s.io/v1beta1";
  readonly kind: "Machine";
  readonly spec?: MachineSpec;
  readonly status?: Status & {
    readonly infrastructureReady?: boolean;
    readonly nodeRef?: { readonly name?: string };
    readonly addresses?: readonly MachineAddress[];
    /** When its phase last changed. */
    readonly lastUpdated?: string;
  };
}

export interface MachineSet {
  readonly apiVersion: "cluster.x-k8s.io/v1beta1";
  readonly kind: "MachineSet";
  readonly spec?: {
    readonly clusterName: string;
    readonly replicas?: number;
    readonly selector: LabelSelector;
    readonly template?: MachineTemplate;
  };
  readonly status?: Status & ReplicaCounts;
}

export interface MachineDeploymentSpec {
  readonly clusterName: string;
  readonly replicas?: number;
  readonly paused?: boolean;
  readonly selector: LabelSelector;
  readonly strategy?: Partial<RolloutStrategy>;
  readonly rolloutAfter?: Time;
  readonly template: MachineTemplate;
}

export interface MachineDeployment {
  readonly apiVersion: "cluster.x-k8s.io/v1beta1";
  readonly kind: "MachineDeployment";
  readonly spec?: MachineDeploymentSpec;
  readonly status?: Status & ReplicaCounts & { readonly updatedReplicas?: number };
}

export interface MachineHealthCheckSpec {
  readonly clusterName: string;
  readonly selector: LabelSelector;
  readonly maxUnhealthy?: IntOrString;
  readonly unhealthyRange?: string;
  readonly nodeStartupTimeout?: Duration;
  readonly unhealthyConditions?: readonly (UnhealthyCondition & { readonly timeout: Duration })[];
}

export interface MachineHealthCheck {
  readonly apiVersion: "cluster.x-k8s.io/v1beta1";
  readonly kind: "MachineHealthCheck";
  readonly spec?: MachineHealthCheckSpec;
  readonly status?: Status;
}

export interface ClusterResourceSet {
  readonly apiVersion: "addons.cluster.x-k8s.io/v1beta1";
  readonly kind: "ClusterResourceSet";
  readonly spec?: ResourceSetSpec;
  readonly status?: Status;
}

export interface ClusterResourceSetBinding {
  readonly apiVersion: "addons.cluster.x-k8s.io/v1beta1";
  readonly kind: "ClusterResourceSetBinding";
  readonly spec?: ResourceSetBindingSpec;
}
