/** `pulumi.com`: the Pulumi Kubernetes Operator. */
import type { Container, EnvFromSource, Volume } from "kubernetes-types/core/v1";
import type { Resources } from "../common";

/** Where the operator takes a value from. */
export interface ValueSource {
  readonly type: "Literal" | "Secret";
  readonly literal?: { readonly value: string };
  readonly secret?: { readonly name: string; readonly key: string };
}

export interface WorkspaceSpec {
  readonly image?: string;
  readonly resources?: Resources;
  readonly envFrom?: readonly EnvFromSource[];
  readonly podTemplate?: {
    readonly spec?: {
      readonly containers: readonly Container[];
      readonly initContainers?: readonly Container[];
      readonly volumes?: readonly Volume[];
    };
  };
}

export interface StackSpec {
  readonly stack: string;
  readonly projectRepo?: string;
  readonly repoDir?: string;
  readonly branch?: string;
  readonly commit?: string;
  readonly gitAuth?: { readonly accessToken?: ValueSource };
  readonly backend?: string;
  readonly secretsProvider?: string;
  readonly serviceAccountName?: string;
  readonly prerequisites?: readonly { readonly name: string }[];
  readonly destroyOnFinalize?: boolean;
  readonly retryOnUpdateConflict?: boolean;
  readonly workspaceReclaimPolicy?: "Retain" | "Delete";
  /** By the name of the environment variable. */
  readonly envRefs?: Partial<Record<string, ValueSource>>;
  readonly updateTemplate?: { readonly spec?: { readonly continueOnError?: boolean } };
  readonly workspaceTemplate?: { readonly spec?: WorkspaceSpec };
}

export interface Stack {
  readonly apiVersion: "pulumi.com/v1";
  readonly kind: "Stack";
  readonly spec?: StackSpec;
}
