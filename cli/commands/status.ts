import type { Command } from "commander";
import { dnsLabel, durationOrZero } from "../../components/base/checks/fields";
import { UnreadableFleet } from "../../components/fleet/files";
import { loadFleet } from "../../components/model/fleet/load";
import { Inventory } from "../../components/live/inventory";
import type { Tenant } from "../../components/model/tenant/resolve";
import { seconds } from "../../components/base/values/duration";
import { CannotRun, exitStatus, finish } from "../outcome";
import { Clock } from "../../operations/status/diagnosis";
import { describeFleet } from "../../operations/status/report";
import { takeSnapshot } from "../status/snapshot";
import { statusText } from "../status/text";
import { type ClusterOptions, openCluster, openStack, withClusterOptions } from "../../operations/pulumi/target";

interface Options extends ClusterOptions {
  readonly namespace?: string;
  readonly patience: string;
}

/** Files that do not load must not hide the state of the cluster. */
function declaredTenants({ stack, cwd = ".", context, namespace }: Options): Tenant[] {
  const target = stack ? openStack({ stack, cwd }) : undefined;
  if (!target || (context && context !== target.context)) return [];
  try {
    const tenants = loadFleet(target.fleetPath).fleet?.tenants.map(({ tenant }) => tenant);
    if (tenants)
      return tenants.filter(({ controlPlane }) => !namespace || controlPlane.cluster.namespace === namespace);
  } catch (error) {
    if (!(error instanceof UnreadableFleet)) throw error;
  }
  console.error(
    `warning: The fleet does not load, so only what exists is shown. Run: talos-fleet validate ${target.fleetPath}`,
  );
  return [];
}

export function register(program: Command): void {
  withClusterOptions(program.command("status"))
    .description("show tenants and pools, and the first broken link of any that is unwell")
    .argument("[tenants...]", "only these, each as name or namespace/name")
    .option("-n, --namespace <name>", "read only this namespace")
    .option("--patience <duration>", "how long a step may be under way before it counts as broken", "10m")
    .action(async (only: string[], options: Options) => {
      const { patience, namespace } = options;
      const problems = {
        patience: durationOrZero(patience),
        namespace: namespace === undefined ? undefined : dnsLabel(namespace),
      };
      for (const [name, problem] of Object.entries(problems)) if (problem) throw new CannotRun(`--${name}: ${problem}`);

      const cluster = new Inventory(openCluster(options));
      const declared = declaredTenants(options);
      const snapshot = await takeSnapshot(cluster, new Clock(Date.now(), seconds(patience)), namespace);
      const status = await describeFleet(snapshot, { only, declared });
      const findings = status.problems.some(({ severity }) => severity !== "waiting");
      finish({ findings, json: status, text: () => statusText(status) }, options);
      if (!findings && status.unchecked.length > 0) process.exitCode = exitStatus.couldNotCheck;
    });
}
