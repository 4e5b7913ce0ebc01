/** What a worker needs to find and trust its control plane. These values are known only once the control plane runs. */
export interface JoinInputs {
  /** The address of the control plane's Service. */
  readonly apiAddress: string;
  /** The address of the management cluster's DNS Service. */
  readonly resolver: string;
  /** The Talos CA's certificate, in base64. */
  readonly talosCa: string;
  /** The Kubernetes CA's certificate, in base64. */
  readonly kubernetesCa: string;
}

export const joinInputNames = ["apiAddress", "resolver", "talosCa", "kubernetesCa"] as const;

/** What `render` shows, and what template names are hashed over. */
export const joinPlaceholders: JoinInputs = {
  apiAddress: "<run-time:apiAddress>",
  resolver: "<run-time:resolver>",
  talosCa: "<run-time:talosCa>",
  kubernetesCa: "<run-time:kubernetesCa>",
};
