import * as pulumi from "@pulumi/pulumi";
import type * as z from "zod";
import { catalogArgument, type CatalogLink, type GoldenImageCatalog } from "./catalog";
import type { CatalogArgs } from "../model/catalog/schema";
import { asProblem, type Finding, formatProblem, type Problem, Report } from "../base/checks/problems";
import { checkShape } from "../base/checks/shape";
import { resolveCluster } from "../model/cluster/resolve";
import { type ClusterArgs, clusterSchema } from "../model/cluster/schema";
import type { ControlPlaneLink, TenantControlPlane } from "./control-plane";
import { checkArguments, Checked, Gate, platformArgument } from "../runtime/arguments";
import { linkForeignCluster, type TokenArgs } from "./foreign-cluster";
import { inheritedTemplates } from "./inherited-templates";
import type { JoinArgs } from "./join-inputs";
import { settle } from "../runtime/outputs";
import { deploymentHooks, goldenHook, warnOfUnreadyGolden } from "./pool-hooks";
import { Scope } from "../runtime/scope";
import { markTakenUp } from "../live/objects";
import type { PlatformArgs } from "../model/platform/schema";
import { withoutUndefined } from "../base/values/data";
import type { Manifest } from "../base/kubernetes/manifest";
import { machineDeployment, watchers } from "../model/pool/deployment";
import { machineConfigText } from "../model/pool/machine-config";
import { type Pool, resolvePool, stampFor } from "../model/pool/resolve";
import { poolNameSchema, poolSchema, stampSchema } from "../model/pool/schema";
import { configTemplate, machineTemplate, type TemplateNames, templateNames } from "../model/pool/templates";

const argsSchema = poolSchema.extend({ name: poolNameSchema.describe("The pool's name within its cluster.") });

export interface WorkerPoolArgs extends z.input<typeof argsSchema> {
  /** A control plane of this program. Give this or `cluster`. */
  readonly controlPlane?: TenantControlPlane;
  /** A running cluster that something else owns. Its version and ranges must be stated as they are. */
  readonly cluster?: ClusterArgs;
  /** With `cluster`: the management cluster. @default the `cozystack` profile */
  readonly platform?: PlatformArgs;
  /** With `cluster`: its tokens. @default read once from its `-talos-secrets` Secret */
  readonly secrets?: TokenArgs;
  /** With `cluster`: its run-time inputs. @default read once from the management cluster */
  readonly join?: JoinArgs;
  /** The goldens: a catalog of this program, or the description of another. @default none, so disks are imported */
  readonly catalog?: GoldenImageCatalog | CatalogArgs;
}

interface Plan {
  /** Resolved as if it were new. */
  readonly pool: Pool;
  readonly catalog: CatalogLink;
  readonly link: (scope: Scope) => ControlPlaneLink;
  readonly gate: Gate;
  /** Ties a finding, whose path starts at the pool, to where the pool was written. */
  readonly locate: (finding: Finding) => Problem;
}

/** A pool of Talos workers. A change to what they are built from replaces them; the autoscaler decides their number. */
export class WorkerPool extends pulumi.ComponentResource {
  readonly machineDeploymentName: pulumi.Output<string>;
  /** The templates in use, and the pool's fingerprint. */
  readonly templateNames: pulumi.Output<TemplateNames>;

  constructor(name: string, args: WorkerPoolArgs, opts?: pulumi.ComponentResourceOptions);
  /** @internal */
  constructor(name: string, args: Checked<Plan>, opts?: pulumi.ComponentResourceOptions);
  constructor(name: string, args: WorkerPoolArgs | Checked<Plan>, opts: pulumi.ComponentResourceOptions = {}) {
    const plan = args instanceof Checked ? args.value : check(name, args);
    super("talos-fleet:index:WorkerPool", name, {}, opts);
    const scope = new Scope(this, name);
    const link = plan.link(scope);
    const { stamp, pool } = stampPool(scope, plan);
    const names = pool.then(templateNames);
    const from = <T>(build: (pool: Pool, names: TemplateNames) => T) =>
      Promise.all([pool, names]).then((both) => build(...both));

    // Only the kinds are taken from these. The content waits for the stamp.
    const asNew = plan.pool;
    const namesAsNew = templateNames(asNew);

    const takeUp = (as: string, build: (pool: Pool, names: TemplateNames) => Manifest) =>
      scope.hook(`take-up-${as}`, async () => markTakenUp(scope.live, await from(build)), { inPreview: false });
    const inherited = inheritedTemplates(scope, asNew, pool);

    const machine = scope.object(machineTemplate(asNew, namesAsNew), {
      steering: inherited.steering,
      as: "machine",
      content: from(machineTemplate),
      retained: true,
      dependsOn: pool.then<pulumi.Resource[]>(({ machine: { clone } }) => [
        stamp,
        ...link.after,
        ...(clone ? plan.catalog.resourcesOf(clone.golden) : []),
      ]),
      hooks: { beforeCreate: [takeUp("machine", machineTemplate), ...inherited.checks, goldenHook(scope, pool)] },
    });
    const data = pulumi
      .output({ tokens: link.tokens, join: link.join })
      .apply(async ({ tokens, join }) => machineConfigText(await pool, tokens, join));
    const config = scope.object(configTemplate(asNew, namesAsNew, undefined), {
      as: "config",
      steering: inherited.steering,
      additionalSecretOutputs: inherited.secretOutputs,
      // Only this one field is secret, so the rest of a diff stays readable.
      content: from((resolved, known) => configTemplate(resolved, known, pulumi.secret(data))),
      retained: true,
      dependsOn: [machine, ...link.after],
      hooks: { beforeCreate: [takeUp("config", (resolved, known) => configTemplate(resolved, known, undefined))] },
    });

    const manifest = machineDeployment(asNew, namesAsNew);
    const content = from(machineDeployment);
    const deployment = scope.object(manifest, {
      content,
      dependsOn: [machine, config],
      deletedWith: link.owner,
      hooks: deploymentHooks(scope, asNew, content, Boolean(link.adopted || asNew.settings.templateNames)),
    });
    for (const watcher of watchers(asNew)) scope.object(watcher, { dependsOn: deployment });
    deployment.id.apply(async () => warnOfUnreadyGolden(scope, await pool));

    this.machineDeploymentName = deployment.urn.apply(() => manifest.metadata.name);
    this.templateNames = pulumi.output(names);
    this.registerOutputs({ machineDeploymentName: this.machineDeploymentName, templateNames: this.templateNames });
  }
}

/** Stamps the platform's defaults, and resolves the pool again with whatever state holds. */
function stampPool(scope: Scope, { pool: input, gate, locate }: Plan) {
  const notes = new Report();
  const fresh = withoutUndefined(stampFor(input, notes));
  const tell = () => notes.findings.forEach((finding) => scope.warn(formatProblem(locate(finding))));
  const stamp = scope.stamp(`defaults-${input.settings.defaultsGeneration}`, fresh, {
    hooks: notes.findings.length > 0 ? { beforeCreate: [scope.hook("defaults", tell)] } : undefined,
  });

  const report = new Report();
  const resolved = settle<unknown>(stamp.output).then((stored) =>
    resolvePool(input, input.settings.stamp ?? stampSchema.parse(stored ?? fresh), report),
  );
  gate.add(resolved.then(() => report.findings.map(locate)));
  return { stamp, pool: gate.open.then(() => resolved) };
}

function check(name: string, all: WorkerPoolArgs): Plan {
  const {
    controlPlane,
    cluster: described,
    platform: platformArgs,
    secrets,
    join,
    catalog: catalogArgs,
    ...args
  } = all;
  const subject = `WorkerPool ${name}`;
  const plan = checkArguments(subject, (report) => {
    const own = controlPlane?.link;
    if (own ? (described ?? platformArgs ?? secrets ?? join) : !described) {
      report
        .at("cluster")
        .error("required", "Give either controlPlane alone, or cluster with its platform, secrets and join.");
    }
    const platform = own?.cluster.platform ?? platformArgument(platformArgs, report);
    const catalog = catalogArgument(catalogArgs, platform, report);
    const foreign = described && checkShape(clusterSchema, described, report.at("cluster"));
    const cluster = own?.cluster ?? (foreign && resolveCluster(foreign, platform, report.at("cluster")));
    const settings = checkShape(argsSchema, args, report);
    if (!cluster || !settings) return undefined;

    const input = { name: settings.name, settings, cluster, catalog: catalog.catalog };
    const link = (scope: Scope) => own ?? linkForeignCluster(scope, cluster, secrets, join);
    return { pool: resolvePool(input, stampFor(input, report), report), catalog, link };
  });
  return { ...plan, gate: new Gate(subject), locate: asProblem };
}
