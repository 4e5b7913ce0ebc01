import type { Command } from "commander";
import { Inventory } from "../../components/live/inventory";
import { toYaml } from "../../components/base/kubernetes/manifest";
import { type KubeconfigOptions, readKubeconfig } from "../../operations/kubeconfig/read";
import { finish } from "../outcome";
import { type ClusterOptions, openCluster, withClusterOptions } from "../../operations/pulumi/target";
import { printable } from "../text";

export function register(program: Command): void {
  withClusterOptions(program.command("kubeconfig"))
    .description("print an administrator's kubeconfig for a tenant, to standard output only")
    .argument("<tenant>", "namespace/name, or the name alone if no other tenant has it")
    .option("--in-cluster", "dial the tenant's Service, for a pod on the management cluster")
    .option("--server <url>", "dial this address, such as that of a port-forward")
    .action(async (tenant: string, options: ClusterOptions & KubeconfigOptions) => {
      const { kubeconfig, note } = await readKubeconfig(new Inventory(openCluster(options)), tenant, options);
      if (note) console.error(printable(note));
      finish({ json: kubeconfig, text: () => toYaml(kubeconfig) }, options);
    });
}
