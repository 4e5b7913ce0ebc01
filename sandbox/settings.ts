import type { Installed } from "./tools";

export type Profile = "cozystack" | "generic";

/** The name of the management cluster's kube context. */
export const CONTEXT = "talos-fleet-sandbox";

/** Everything that is decided before a sandbox starts. The supervisor reads it from a file. */
export interface Settings {
  readonly dir: string;
  readonly profile: Profile;
  /** The folder of CRDs, if there is one. */
  readonly crds?: string;
  readonly tenantApis: number;
  /** Whether the sandbox ends with the process that started it. */
  readonly tethered: boolean;
  readonly passphrase: string;
  readonly tools: Installed;
}
