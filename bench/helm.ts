/** The peer: one Helm release for the catalog and one for each tenant, whose charts hold the objects of `render` as they are. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { kinds } from "../components/base/kubernetes/kinds";
import { toYaml } from "../components/base/kubernetes/manifest";
import { pluralOf } from "../components/live/cluster";
import type { Fleet } from "../components/model/fleet/load";
import { renderFleet } from "../components/model/fleet/render";
import { defaultParallel } from "../operations/shards/parallel";
import type { Sandbox } from "../sandbox";
import { shellQuote } from "../sandbox/environment";
import type { FleetFiles } from "./fleet";
import type { Job } from "./measure";

/** A release and its chart's folder are named after their namespace. Controllers rewrite fields, hence the force. */
const upgrade = (name: string) => [
  ...["upgrade", "--install", name, `./charts/${name}`],
  ...[`--namespace=${name}`, "--create-namespace", "--force-conflicts"],
];

export class Charts {
  private readonly fleet: Fleet;
  private readonly namespaces: readonly string[];

  /** @param helm The program's path. */
  constructor(
    private readonly dir: string,
    private readonly files: FleetFiles,
    private readonly helm: string,
    private readonly sandbox: Sandbox,
  ) {
    this.fleet = files.load();
    this.namespaces = this.fleet.tenants.map((_, index) => files.tenant(index).namespace);
    this.writeChart(this.fleet.catalog!.namespace, { ...this.fleet, tenants: [] });
    this.write(this.namespaces.length);
  }

  /** Writes the charts of the first tenants, from the fleet's files as they are now. */
  write(tenants: number): void {
    const fleet = this.files.load();
    for (const [index, tenant] of fleet.tenants.slice(0, tenants).entries())
      this.writeChart(this.namespaces[index]!, { ...fleet, catalog: undefined, tenants: [tenant] });
  }

  /** Helm's own `--wait` would also wait for Deployments and addons, which `talos-fleet up` does not. */
  installAll(label: string): Job {
    const { kind, initialized } = this.fleet.platform.kamaji;
    const wait = ["kubectl", "wait", pluralOf(kind), "--all", "--all-namespaces", "--timeout=10m"];
    return this.script(label, ...this.everyRelease(), [...wait, `--for=jsonpath={${initialized}}=true`]);
  }

  upgradeAll(label: string): Job {
    return this.script(label, ...this.everyRelease());
  }

  upgradeFirst(label: string): Job {
    return this.job(label, [this.helm, ...upgrade(this.namespaces[0]!)]);
  }

  /** The catalog goes first, as it does in `talos-fleet up`. */
  private everyRelease(): string[][] {
    writeFileSync(join(this.dir, "tenants"), `${this.namespaces.join("\n")}\n`);
    return [
      [this.helm, ...upgrade(this.fleet.catalog!.namespace)],
      ["xargs", "--arg-file=tenants", `--max-procs=${defaultParallel}`, "-I%", this.helm, ...upgrade("%")],
    ];
  }

  private script(label: string, ...commands: string[][]): Job {
    return this.job(label, ["sh", "-ec", commands.map((words) => words.map(shellQuote).join(" ")).join("\n")]);
  }

  private job(label: string, command: Job["command"]): Job {
    const home = join(this.dir, "home");
    const inherited = Object.entries(this.sandbox.env).filter(([name]) => !name.startsWith("HELM_"));
    const env = {
      ...Object.fromEntries(inherited),
      HELM_CACHE_HOME: home,
      HELM_CONFIG_HOME: home,
      HELM_DATA_HOME: home,
    };
    return { label, command, cwd: this.dir, env };
  }

  /** Helm makes the namespace itself, since it keeps the release there. */
  private writeChart(name: string, part: Fleet): void {
    const chart = join(this.dir, "charts", name);
    const objects = renderFleet(part).filter(({ kind }) => kind !== kinds.Namespace.kind);
    mkdirSync(join(chart, "templates"), { recursive: true });
    writeFileSync(join(chart, "Chart.yaml"), toYaml({ apiVersion: "v2", name, version: "1.0.0" }));
    writeFileSync(join(chart, "templates", "objects.yaml"), toYaml(...objects));
  }
}
