/** `bootstrap.cluster.x-k8s.io`: the Talos provider of Cluster API, and the kubeadm one that adopted pools leave. */
import type { Conditions } from "../common";

export interface JsonPatch {
  readonly op: string;
  readonly path: string;
  readonly value?: unknown;
}

export interface TalosConfigSpec {
  /** With `none`, `data` is the whole machine config. */
  readonly generateType: "none" | "init" | "controlplane" | "worker" | "join";
  readonly talosVersion?: string;
  readonly data?: string;
  /** Policies read these two, in which a template of someone else's may hold its settings. */
  readonly strategicPatches?: readonly string[];
  readonly configPatches?: readonly JsonPatch[];
}

export interface TalosConfigTemplate {
  readonly apiVersion: "bootstrap.cluster.x-k8s.io/v1alpha3";
  readonly kind: "TalosConfigTemplate";
  readonly spec?: { readonly template: { readonly spec?: TalosConfigSpec } };
}

export interface TalosConfig {
  readonly apiVersion: "bootstrap.cluster.x-k8s.io/v1alpha3";
  readonly kind: "TalosConfig";
  readonly spec?: TalosConfigSpec;
  readonly status?: Conditions;
}

/** Only its metadata is read. */
export interface KubeadmConfigTemplate {
  readonly apiVersion: "bootstrap.cluster.x-k8s.io/v1beta1";
  readonly kind: "KubeadmConfigTemplate";
}
