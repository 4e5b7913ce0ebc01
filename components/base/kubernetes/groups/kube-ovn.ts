/** `kubeovn.io`. */

export interface Subnet {
  readonly apiVersion: "kubeovn.io/v1";
  readonly kind: "Subnet";
  readonly spec?: {
    readonly vpc?: string;
    /** One range, or two with a comma between them. */
    readonly cidrBlock?: string;
  };
}
