import type { Command } from "commander";
import { toYaml } from "../../components/base/kubernetes/manifest";
import type { CredentialOptions } from "../../operations/kubeconfig/credential";
import { tenantKubeconfig } from "../../operations/kubeconfig/kubeconfig";
import type { KubeconfigAddress } from "../../operations/kubeconfig/read";
import { say } from "../change/command";
import { type ClusterFlags, collect, withClusterOptions } from "../flags";
import { finish } from "../outcome";

export function register(program: Command): void {
  withClusterOptions(program.command("kubeconfig"))
    .description("print a kubeconfig for a tenant, an administrator's unless --user is given, to standard output only")
    .argument("<tenant>", "namespace/name, or the name alone if no other tenant has it")
    .option("--in-cluster", "dial the tenant's Service, for a pod on the management cluster")
    .option("--server <url>", "dial this address, such as that of a port-forward")
    .option("--ttl <duration>", "make a credential that expires after this long, such as 8h")
    .option("--user <name>", "make a credential for this user, which by default lasts 8h")
    .option("--group <name>", "put that user in a group; may be repeated", collect)
    .action(async (tenant: string, options: ClusterFlags & KubeconfigAddress & CredentialOptions) => {
      const kubeconfig = await tenantKubeconfig({ ...options, tenant, onProgress: say });
      finish({ json: kubeconfig, text: () => toYaml(kubeconfig) }, options);
    });
}
