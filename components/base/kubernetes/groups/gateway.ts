/** `gateway.networking.k8s.io`, as of Gateway API v1.5. */

interface Reference {
  readonly group?: string;
  readonly kind?: string;
  readonly namespace?: string;
  readonly name: string;
}

export interface TLSRoute {
  readonly apiVersion: "gateway.networking.k8s.io/v1";
  readonly kind: "TLSRoute";
  readonly spec?: {
    readonly parentRefs?: readonly (Reference & { readonly sectionName?: string })[];
    readonly hostnames: readonly string[];
    readonly rules: readonly {
      readonly backendRefs: readonly (Reference & { readonly port?: number; readonly weight?: number })[];
    }[];
  };
}
