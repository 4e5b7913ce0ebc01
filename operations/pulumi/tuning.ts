/** What a preview or an update runs with, unless the caller's environment has a value of its own. */
export const engineDefaults: Readonly<Record<string, string>> = {
  // The Kubernetes provider's own limit is 50 requests a second after the first 120, and a new tenant takes hundreds.
  PULUMI_K8S_CLIENT_QPS: "200",
  PULUMI_K8S_CLIENT_BURST: "400",
  // Nobody would see the answer.
  PULUMI_SKIP_UPDATE_CHECK: "true",
};
