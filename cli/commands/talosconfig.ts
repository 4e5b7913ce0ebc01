import type { Command } from "commander";
import { toYaml } from "../../components/base/kubernetes/manifest";
import { type TalosconfigRequest, talosRoles, tenantTalosconfig } from "../../operations/talosconfig/talosconfig";
import { say } from "../change/command";
import { type ClusterFlags, withClusterOptions } from "../flags";
import { finish } from "../outcome";

export function register(program: Command): void {
  withClusterOptions(program.command("talosconfig"))
    .description("print a short-lived talosctl config for a tenant's workers, to standard output only")
    .argument("<tenant>", "namespace/name, or the name alone if no other tenant has it")
    .option("--role <role>", `the Talos role, one of ${talosRoles.join(", ")}; by default reader`)
    .option("--ttl <duration>", "how long the credential lasts; by default 8h")
    .option("--pool <name>", "only the workers of this pool")
    .action(async (tenant: string, options: ClusterFlags & Omit<TalosconfigRequest, "tenant">) => {
      const talosconfig = await tenantTalosconfig({ ...options, tenant, onProgress: say });
      finish({ json: talosconfig, text: () => toYaml(talosconfig) }, options);
    });
}
