/** `kamaji.clastix.io`. */
import type { Container, Volume, VolumeMount } from "kubernetes-types/core/v1";
import type { Conditions, Resources } from "../common";

export type ServiceType = "ClusterIP" | "NodePort" | "LoadBalancer";

/** An addon is on if its key is present. */
export interface KamajiAddons {
  readonly konnectivity?: {
    readonly server?: {
      readonly port: number;
      readonly image?: string;
      readonly version?: string;
      readonly resources?: Resources;
    };
    readonly agent?: { readonly image?: string; readonly version?: string };
  };
  readonly coreDNS?: { readonly imageRepository?: string };
  readonly kubeProxy?: { readonly imageRepository?: string };
}

export interface ControlPlaneDeployment {
  readonly replicas?: number;
  readonly registrySettings?: { readonly registry?: string };
  readonly additionalVolumes?: readonly Volume[];
  readonly additionalVolumeMounts?: { readonly apiServer?: readonly VolumeMount[] };
  readonly additionalContainers?: readonly Container[];
  readonly additionalInitContainers?: readonly Container[];
}

export interface TenantControlPlane {
  readonly apiVersion: "kamaji.clastix.io/v1alpha1";
  readonly kind: "TenantControlPlane";
  readonly spec?: {
    readonly dataStore?: string;
    readonly dataStoreSchema?: string;
    readonly dataStoreOverrides?: readonly { readonly resource?: string; readonly dataStore?: string }[];
    readonly kubernetes: { readonly version: string };
    readonly controlPlane: { readonly deployment?: ControlPlaneDeployment };
    readonly addons?: KamajiAddons;
  };
  readonly status?: {
    readonly controlPlaneEndpoint?: string;
    readonly storage?: {
      readonly driver?: string;
      readonly dataStoreName?: string;
      readonly setup?: { readonly schema?: string; readonly user?: string };
    };
    readonly kubernetesResources?: { readonly version?: { readonly status?: VersionStatus } };
  };
}

/** `content` is in base64, and wins over the reference. */
export interface ContentRef {
  readonly content?: string;
  readonly secretReference?: { readonly namespace?: string; readonly name?: string; readonly keyPath: string };
}

export interface DataStore {
  readonly apiVersion: "kamaji.clastix.io/v1alpha1";
  readonly kind: "DataStore";
  readonly spec?: {
    readonly driver: "etcd" | "MySQL" | "PostgreSQL" | "NATS";
    readonly endpoints: readonly string[];
    readonly tlsConfig?: {
      readonly certificateAuthority: { readonly certificate: ContentRef };
      readonly clientCertificate?: { readonly certificate: ContentRef; readonly privateKey: ContentRef };
    };
  };
  readonly status?: Conditions & { readonly ready?: boolean };
}

type VersionStatus =
  | "Unknown"
  | "Provisioning"
  | "CertificateAuthorityRotating"
  | "Upgrading"
  | "Migrating"
  | "Ready"
  | "NotReady"
  | "Sleeping"
  | "WriteLimited";
