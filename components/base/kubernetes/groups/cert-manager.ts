/** `cert-manager.io`. */
import type { Condition, Conditions, Duration, Time } from "../common";

export interface IssuerSpec {
  readonly selfSigned?: Record<string, never>;
  readonly ca?: { readonly secretName: string };
}

export interface Issuer {
  readonly apiVersion: "cert-manager.io/v1";
  readonly kind: "Issuer";
  readonly spec?: IssuerSpec;
  readonly status?: Conditions;
}

export interface CertificateSpec {
  readonly secretName: string;
  readonly issuerRef: { readonly group?: string; readonly kind?: "Issuer" | "ClusterIssuer"; readonly name: string };
  readonly isCA?: boolean;
  readonly commonName?: string;
  readonly dnsNames?: readonly string[];
  readonly ipAddresses?: readonly string[];
  readonly duration?: Duration;
  readonly renewBefore?: Duration;
  readonly privateKey?: {
    readonly algorithm?: "RSA" | "ECDSA" | "Ed25519";
    readonly rotationPolicy?: "Never" | "Always";
  };
  /** cert-manager knows more than these. */
  readonly usages?: readonly ("digital signature" | "server auth" | "client auth")[];
}

export interface Certificate {
  readonly apiVersion: "cert-manager.io/v1";
  readonly kind: "Certificate";
  readonly spec?: CertificateSpec;
  readonly status?: {
    readonly conditions?: readonly (Condition & { readonly observedGeneration?: number })[];
    readonly notBefore?: Time;
    readonly notAfter?: Time;
    readonly revision?: number;
  };
}
