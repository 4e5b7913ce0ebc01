/** The parts that are written of two Kubernetes config files, which no API serves and `kubernetes-types` lacks. */

interface ClaimMapping {
  readonly claim: string;
  readonly prefix: string;
}

export interface AuthenticationConfiguration {
  readonly apiVersion: "apiserver.config.k8s.io/v1beta1";
  readonly kind: "AuthenticationConfiguration";
  readonly jwt: readonly {
    readonly issuer: { readonly url: string; readonly audiences: readonly string[] };
    readonly claimMappings: {
      readonly username: ClaimMapping;
      readonly groups: ClaimMapping;
      readonly uid?: Pick<ClaimMapping, "claim">;
    };
    readonly claimValidationRules: readonly { readonly expression: string; readonly message: string }[];
  }[];
}

/** A kubeconfig whose user logs in by running a command. */
export interface LoginKubeconfig {
  readonly apiVersion: "v1";
  readonly kind: "Config";
  readonly "current-context": string;
  readonly contexts: readonly {
    readonly name: string;
    readonly context: { readonly cluster: string; readonly user: string };
  }[];
  readonly clusters: readonly {
    readonly name: string;
    readonly cluster: { readonly server: string; readonly "certificate-authority-data": string };
  }[];
  readonly users: readonly {
    readonly name: string;
    readonly user: {
      readonly exec: { readonly apiVersion: string; readonly command: string; readonly args: readonly string[] };
    };
  }[];
}
