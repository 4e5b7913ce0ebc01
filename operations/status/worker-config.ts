/** The few values of a pool's Talos machine config that `status` compares with the cluster. */
import { loadAll } from "js-yaml";
import { dig, digText } from "../../components/base/values/data";
import type { Found } from "../../components/live/objects";

export interface WorkerConfig {
  readonly talosVersion?: string;
  /** The address at which workers dial the control plane. */
  readonly apiAddress?: string;
  readonly talosToken?: string;
  readonly bootstrapToken?: string;
  /** Both certificates are in base64. */
  readonly talosCa?: string;
  readonly kubernetesCa?: string;
}

/** None if it is not YAML. The cause is dropped, because the parser's message would quote tokens. */
export function documentsOf(text: string | undefined): unknown[] {
  try {
    return loadAll(text ?? "");
  } catch {
    return [];
  }
}

/** The config is free text to the API server, and may be anyone's, so no field is trusted to have its type. */
export function workerConfigOf(template: Found<"TalosConfigTemplate"> | undefined): WorkerConfig | undefined {
  const config = documentsOf(template?.spec?.template?.spec?.data).find((document) => dig(document, "machine"));
  if (!config) return undefined;
  return {
    talosVersion: digText(config, "machine", "install", "image")?.split(":").at(-1),
    apiAddress: digText(config, "machine", "network", "extraHostEntries", 0, "ip"),
    talosToken: digText(config, "machine", "token"),
    bootstrapToken: digText(config, "cluster", "token"),
    talosCa: digText(config, "machine", "ca", "crt"),
    kubernetesCa: digText(config, "cluster", "ca", "crt"),
  };
}
