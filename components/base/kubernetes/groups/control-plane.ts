/** `controlplane.cluster.x-k8s.io`: the Kamaji provider of Cluster API. Both versions share the spec used here. */
import type { Container, Toleration, TopologySpreadConstraint, Volume, VolumeMount } from "kubernetes-types/core/v1";
import type { Conditions, IntOrString, Labels, Resources, TemplateMetadata } from "../common";
import type { KamajiAddons, ServiceType } from "./kamaji";

export interface ControlPlaneNetwork {
  readonly serviceType?: ServiceType;
  readonly certSANs?: readonly string[];
  readonly additionalServicePorts?: readonly {
    readonly name: string;
    readonly protocol?: "TCP" | "UDP" | "SCTP";
    readonly port: number;
    readonly targetPort: IntOrString;
  }[];
  readonly loadBalancerConfig?: { readonly loadBalancerSourceRanges?: readonly string[] };
  readonly ingress?: { readonly hostname: string; readonly className?: string; readonly extraAnnotations?: Labels };
}

export interface ControlPlaneComponent {
  readonly resources?: Resources;
  readonly extraArgs?: readonly string[];
  readonly extraVolumeMounts?: readonly VolumeMount[];
}

export interface KamajiControlPlaneSpec {
  readonly version: string;
  readonly registry?: string;
  readonly replicas?: number;
  readonly dataStoreName?: string;
  readonly dataStoreSchema?: string;
  readonly dataStoreUsername?: string;
  readonly controlPlaneEndpoint?: { readonly host?: string; readonly port?: number };
  readonly apiServer?: ControlPlaneComponent;
  readonly controllerManager?: ControlPlaneComponent;
  readonly scheduler?: ControlPlaneComponent;
  readonly addons?: KamajiAddons;
  readonly kubelet?: {
    readonly cgroupfs?: "systemd" | "cgroupfs";
    readonly preferredAddressTypes?: readonly (
      "Hostname" | "InternalIP" | "ExternalIP" | "InternalDNS" | "ExternalDNS"
    )[];
  };
  readonly network?: ControlPlaneNetwork;
  readonly deployment?: {
    readonly podAdditionalMetadata?: TemplateMetadata;
    readonly nodeSelector?: Labels;
    readonly tolerations?: readonly Toleration[];
    readonly topologySpreadConstraints?: readonly TopologySpreadConstraint[];
    readonly extraVolumes?: readonly Volume[];
    readonly extraContainers?: readonly Container[];
    readonly extraInitContainers?: readonly Container[];
  };
}

interface Status extends Conditions {
  readonly ready?: boolean;
  readonly version?: string;
}

export interface KamajiControlPlaneV1alpha1 {
  readonly apiVersion: "controlplane.cluster.x-k8s.io/v1alpha1";
  readonly kind: "KamajiControlPlane";
  readonly spec?: KamajiControlPlaneSpec;
  readonly status?: Status & { readonly initialized?: boolean };
}

export interface KamajiControlPlaneV1alpha2 {
  readonly apiVersion: "controlplane.cluster.x-k8s.io/v1alpha2";
  readonly kind: "KamajiControlPlane";
  readonly spec?: KamajiControlPlaneSpec;
  readonly status?: Status & { readonly initialization?: { readonly controlPlaneInitialized?: boolean } };
}
