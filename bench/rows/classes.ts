/** The rows of a fleet in five classes. They need no cluster. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { toYaml } from "../../components/base/kubernetes/manifest";
import { type Data, deepMerge } from "../../components/base/values/data";
import { counted } from "../../operations/common/outcome";
import { images, platform, poolsPerTenant } from "../fleet";
import { alternate, type Job, talosFleet } from "../measure";
import type { Bench, Row } from "./row";

const base = (version: string) => ({
  version,
  nodeGroups: {
    edge: { minReplicas: 0, maxReplicas: 4, instanceType: "u1.large", roles: ["ingress-nginx"] },
    web: { minReplicas: 0, maxReplicas: 10, instanceType: "u1.xlarge", diskSize: "40Gi" },
    batch: { minReplicas: 0, maxReplicas: 3, resources: { cpu: 4, memory: "8Gi" } },
  },
});

/** What each class sets over `base`. */
const plans: readonly (readonly [string, Data])[] = Object.entries({
  base: {},
  small: { nodeGroups: { web: { instanceType: "u1.large" } } },
  large: { nodeGroups: { web: { instanceType: "u1.2xlarge", diskSize: "100Gi" } } },
  compute: { nodeGroups: { batch: { maxReplicas: 20, resources: { cpu: 16 } } } },
  resilient: { controlPlane: { replicas: 3 }, addons: { certManager: { enabled: true } } },
});

interface Variant {
  /** Every tenant has its classes' values in its own entry. */
  readonly writtenOut?: boolean;
  /** The version in the class `base`. */
  readonly version?: string;
  /** The first tenant's own disk size. */
  readonly diskSize?: string;
}

/** One file for each tenant, which has a label of its own and one of ten sizes. */
function fleet({ workshop }: Bench, tenants: number, variant: Variant = {}): string {
  const { writtenOut, version = "v1.34", diskSize } = variant;
  const folder = join(workshop.dir, ["classes", tenants, ...Object.entries<unknown>({ ...variant }).flat()].join("-"));
  const save = (file: string, content: object) => writeFileSync(join(folder, `${file}.yaml`), toYaml(content));
  mkdirSync(folder, { recursive: true });
  const derived = Object.fromEntries(plans.map(([name, own]) => [name, { class: "base", ...own }]));
  const classes = writtenOut ? undefined : { ...derived, base: base(version) };
  save("platform", { platform, catalog: { images }, classes });
  for (let index = 0; index < tenants; index++) {
    const name = `t${String(index).padStart(4, "0")}`;
    const [plan, values] = plans[index % plans.length]!;
    const web = {
      maxReplicas: 10 + (Math.floor(index / plans.length) % 10),
      ...(index === 0 && diskSize && { diskSize }),
    };
    const own = { name, namespace: `tenant-${name}`, labels: { owner: `team-${index}` }, nodeGroups: { web } };
    save(name, { tenants: [deepMerge(writtenOut ? deepMerge(base(version), values) : { class: plan }, own)] });
  }
  return folder;
}

const validating = (folder: string, tenants: number, how: string): Job => ({
  label: `validate, ${counted(tenants, "tenant")} ${how}`,
  command: talosFleet("validate", folder),
  didWork: (output) => output.includes(`Valid: ${counted(tenants, "tenant")}, ${tenants * poolsPerTenant} pools,`),
});

export const classes: Row = {
  sizes: [1000],
  prepare(bench, tenants) {
    const plain = validating(fleet(bench, tenants, { writtenOut: true }), tenants, "written out");
    const classed = validating(fleet(bench, tenants), tenants, "in five classes");
    return async () => {
      const [written, inherited] = await alternate([plain, classed], bench.repeatSeconds);
      bench.report.timed(written, inherited);
      bench.report.target(`${inherited.label}: time over that written out`, inherited.seconds / written.seconds, 1);
    };
  },
};

export const diff: Row = {
  sizes: [1000],
  prepare(bench, tenants) {
    const old = fleet(bench, tenants);
    const diffOf = (what: string, variant: Variant, rolled: number): Job => ({
      label: `diff of ${what}, ${counted(tenants, "tenant")}`,
      command: talosFleet("diff", old, fleet(bench, tenants, variant)),
      didWork: (output) => output.includes(`: ${counted(rolled, "pool")} rolled,`),
    });
    const jobs = [
      diffOf("one tenant's edit", { diskSize: "50Gi" }, 1),
      diffOf("a class's version", { version: "v1.35" }, tenants * poolsPerTenant),
    ];
    return async () => {
      for (const job of jobs) {
        const [checked, compared] = await alternate(
          [validating(old, tenants, "in five classes"), job],
          bench.repeatSeconds,
        );
        bench.report.timed(checked, compared);
        bench.report.target(`${compared.label}: time over that of validate`, compared.seconds / checked.seconds, 3);
      }
    };
  },
};
