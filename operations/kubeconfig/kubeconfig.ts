import type { TenantKubeconfig } from "../../components/live/kubeconfig";
import { LiveView } from "../../components/live/view";
import type { OnProgress } from "../common/progress";
import { type ClusterOptions, openCluster } from "../pulumi/target";
import { checkCredential, type CredentialOptions, withCredential } from "./credential";
import { type KubeconfigAddress, readKubeconfig } from "./read";

export interface KubeconfigOptions extends ClusterOptions, KubeconfigAddress, CredentialOptions {
  /** `namespace/name`, or the name alone if no other tenant has it. */
  readonly tenant: string;
  /** Called with a new credential's end, and with advice if the address works only inside the management cluster. */
  readonly onProgress?: OnProgress;
}

/**
 * Reads an administrator's kubeconfig for a tenant, or makes a short-lived one. The result holds a private key, so keep
 * it out of logs.
 */
export async function tenantKubeconfig(options: KubeconfigOptions): Promise<TenantKubeconfig> {
  checkCredential(options);
  const cluster = new LiveView(openCluster(options));
  const { tenant, kubeconfig, note } = await readKubeconfig(cluster, options.tenant, options);
  if (note) options.onProgress?.(note);
  if (options.ttl === undefined && options.user === undefined) return kubeconfig;
  const made = await withCredential(cluster, tenant, kubeconfig, options);
  options.onProgress?.(made.note);
  return made.kubeconfig;
}
