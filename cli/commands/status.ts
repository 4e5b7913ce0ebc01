import { type Command, Option } from "commander";
import { defaultPatience, fleetStatus } from "../../operations/status/status";
import { warnOfEndDates, withAsOf } from "../end-dates";
import { type ClusterFlags, withClusterOptions, withSelector } from "../flags";
import { reservePage, withHtml, writePage } from "../html/page";
import { statusPage } from "../html/status";
import { exitStatus, finish } from "../outcome";
import { statusText } from "../status/text";

interface Options extends ClusterFlags {
  readonly namespace?: string;
  readonly patience: string;
  readonly selector?: string;
  readonly html?: string;
  readonly prometheus?: boolean;
}

async function run(tenants: string[], options: Options): Promise<void> {
  const { html, prometheus, json } = options;
  if (html !== undefined) reservePage(html);
  const onWarning = (message: string) => console.error(`warning: ${message}`);
  const status = await fleetStatus({ ...options, tenants, onWarning, waves: html !== undefined || prometheus });
  if (html !== undefined) writePage(html, statusPage(status, options.stack ?? options.context, Date.now()));
  if (prometheus) {
    // The metrics tell what is wrong, so a job that publishes them fails only if there are none.
    const metrics = await (await import("../status/metrics.js")).statusMetrics(status, Date.now());
    return finish({ json: status, text: () => metrics }, options);
  }
  if (!json) warnOfEndDates(status.endDates);
  const findings = status.problems.some(({ severity }) => severity !== "waiting");
  finish({ findings, json: status, text: () => statusText(status) }, options);
  if (!findings && status.unchecked.length > 0) process.exitCode = exitStatus.couldNotCheck;
}

export function register(program: Command): void {
  withAsOf(withHtml(withSelector(withClusterOptions(program.command("status")))))
    .description("show tenants and pools, and the first broken link of any that is unwell")
    .argument("[tenants...]", "only these, each as name or namespace/name")
    .option("-n, --namespace <name>", "read only this namespace")
    .option("--patience <duration>", "how long a step may be under way before it counts as broken", defaultPatience)
    .addOption(new Option("--prometheus", "print metrics in Prometheus's text format").conflicts("json"))
    .action(run);
}
