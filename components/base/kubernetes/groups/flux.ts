/** `helm.toolkit.fluxcd.io` and `source.toolkit.fluxcd.io`. */
import type { Conditions, Duration } from "../common";

/** How Flux makes an install or an upgrade, and what it does when one fails. */
export interface HelmAction {
  readonly crds?: "Skip" | "Create" | "CreateReplace";
  readonly remediation?: { readonly retries?: number };
  readonly strategy?: { readonly name: "RemediateOnFailure" | "RetryOnFailure"; readonly retryInterval?: Duration };
}

export interface ChartSource {
  readonly chart: string;
  readonly version?: string;
  readonly sourceRef: { readonly kind: "HelmRepository" | "GitRepository" | "Bucket"; readonly name: string };
}

export interface ValuesSource {
  readonly kind: "Secret" | "ConfigMap";
  readonly name: string;
  readonly valuesKey?: string;
  readonly targetPath?: string;
  readonly optional?: boolean;
}

export interface PostRenderer {
  readonly kustomize?: {
    readonly patches?: readonly {
      readonly target?: { readonly kind?: string; readonly name?: string };
      readonly patch: string;
    }[];
  };
}

export interface HelmReleaseSpec {
  readonly chart?: { readonly spec: ChartSource };
  readonly chartRef?: {
    readonly kind: "OCIRepository" | "HelmChart" | "ExternalArtifact";
    readonly name: string;
    readonly namespace?: string;
  };
  readonly kubeConfig?: { readonly secretRef?: { readonly name: string; readonly key?: string } };
  readonly releaseName?: string;
  readonly targetNamespace?: string;
  readonly storageNamespace?: string;
  readonly interval: Duration;
  readonly timeout?: Duration;
  readonly suspend?: boolean;
  readonly install?: HelmAction & { readonly createNamespace?: boolean };
  readonly upgrade?: HelmAction;
  readonly dependsOn?: readonly { readonly name: string; readonly namespace?: string }[];
  readonly postRenderers?: readonly PostRenderer[];
  /** Only the chart knows their shape. */
  readonly values?: Record<string, unknown>;
  readonly valuesFrom?: readonly ValuesSource[];
}

export interface HelmRelease {
  readonly apiVersion: "helm.toolkit.fluxcd.io/v2";
  readonly kind: "HelmRelease";
  readonly spec?: HelmReleaseSpec;
  readonly status?: Conditions & {
    /** The HelmChart that Flux made for it, as `namespace/name`. */
    readonly helmChart?: string;
  };
}

export interface HelmRepository {
  readonly apiVersion: "source.toolkit.fluxcd.io/v1";
  readonly kind: "HelmRepository";
  readonly spec?: {
    readonly url: string;
    readonly type?: "default" | "oci";
    readonly interval?: Duration;
    readonly secretRef?: { readonly name: string };
  };
  readonly status?: Conditions;
}

export interface HelmChart {
  readonly apiVersion: "source.toolkit.fluxcd.io/v1";
  readonly kind: "HelmChart";
  readonly spec?: ChartSource;
  readonly status?: Conditions;
}
