import * as pulumi from "@pulumi/pulumi";
import { dropIgnored, hazardsUnder } from "../base/checks/hazards";
import { type Remark, formatProblem, type Problem, Report } from "../base/checks/problems";
import { checkShape } from "../base/checks/shape";
import type { Manifest } from "../base/kubernetes/manifest";
import { withoutUndefined } from "../base/values/data";
import type { Cluster } from "../model/cluster/cluster";
import { resolveCluster } from "../model/cluster/resolve";
import { clusterSchema } from "../model/cluster/schema";
import { stampSchema } from "../model/platform/stamp";
import { machineDeployment, watchers } from "../model/pool/deployment";
import { machineConfigText } from "../model/pool/machine-config";
import { checkPodRange } from "../model/pool/pod-range";
import { type Pool, resolvePool, stampFor } from "../model/pool/resolve";
import { configTemplate, machineTemplate, templateNames, type TemplateNames } from "../model/pool/templates";
import { checkAlias } from "../model/talos/alias";
import { poolManifests } from "../model/tenant/manifests";
import { Barrier, type Checker, platformArgument } from "../runtime/arguments";
import { Component, Members } from "../runtime/component";
import { ArgumentResolver } from "../runtime/late/resolver";
import { dependingOn, settle } from "../runtime/outputs";
import { Scope } from "../runtime/scope";
import type { InheritanceArgs } from "./args/classes";
import type { CatalogArgs, ClusterArgs, PlatformArgs, PoolArgs } from "./args/generated";
import type { PoolInputs, TenantInputs } from "./args/generated-inputs";
import type { WithInputs } from "./args/inputs";
import { namedPoolSchema } from "./args/schemas";
import { catalogArgument, type CatalogLink, type GoldenImageCatalog } from "./catalog";
import { inheritPool } from "./classes";
import type { ControlPlaneLink, TenantControlPlane } from "./control-plane";
import { linkForeignCluster, type TokenArgs } from "./foreign-cluster";
import { HazardWatch, located, type LocatedHazard, withHooks } from "./hazards";
import { inheritedTemplates } from "./inherited-templates";
import { checkJoin, type JoinArgs } from "./join-inputs";
import { saveLogins } from "./logins";
import { deploymentHooks, goldenHook, takeUpHook, warnOfUnreadyGolden } from "./pool-hooks";
import { declarePool } from "./pool-protection";
import { reachingSigner } from "./signer-link";

/** The keys of a pool in a fleet file, with its name and its cluster beside them. */
export interface WorkerPoolArgs extends PoolArgs, InheritanceArgs {
  /** The pool's name within its cluster. */
  name: string;
  /**
   * A control plane of this program.
   * @default none, so `cluster` is required
   */
  readonly controlPlane?: TenantControlPlane;
  /**
   * A running cluster that something else owns. Its version and ranges must be stated as they are.
   * @default none, so `controlPlane` is required
   */
  readonly cluster?: ClusterArgs;
  /**
   * With `cluster`: the management cluster.
   * @default the `cozystack` profile
   */
  readonly platform?: PlatformArgs;
  /**
   * With `cluster`: its tokens.
   * @default read once from its `-talos-secrets` Secret
   */
  readonly secrets?: TokenArgs;
  /**
   * With `cluster`: its run-time inputs.
   * @default read once from the management cluster
   */
  readonly join?: JoinArgs;
  /**
   * The goldens: a catalog of this program, or the description of another.
   * @default none, so disks are imported
   */
  readonly catalog?: GoldenImageCatalog | CatalogArgs;
}

/** The arguments, with an Output allowed wherever one can be taken. */
export type WorkerPoolInputs = WithInputs<
  WorkerPoolArgs,
  PoolInputs & { cluster?: WithInputs<ClusterArgs, TenantInputs> | undefined }
>;

interface Resolved {
  /** Resolved with today's defaults, as a new pool is. */
  readonly pool: Pool;
  readonly catalog: CatalogLink;
  readonly link: (scope: Scope) => ControlPlaneLink;
  readonly barrier: Barrier;
  /** Ties a finding, whose path starts at the pool, to where the pool was written. */
  readonly locate: (finding: Remark) => Problem;
  /** Those in the arguments of a pool that is declared by itself. */
  readonly hazards?: readonly LocatedHazard[];
}

/** The pools declared so far on each control plane, which share its pod range. */
const poolsOf = new WeakMap<Cluster, readonly Pool[]>();

const withSiblings = (pool: Pool) => [...(poolsOf.get(pool.cluster) ?? []), pool];

/** A pool of Talos workers. A change to what they are built from replaces them; the autoscaler decides their number. */
export class WorkerPool extends Component {
  /** The MachineDeployment. Depending on it does not wait for workers. */
  readonly machineDeployment: pulumi.CustomResource;
  /** The substrate's machine template that is in use, such as a KubevirtMachineTemplate. */
  readonly machineTemplate: pulumi.CustomResource;
  /** The TalosConfigTemplate that is in use. Its `spec` is secret. */
  readonly configTemplate: pulumi.CustomResource;
  /** The name of the MachineDeployment. */
  readonly machineDeploymentName: pulumi.Output<string>;
  /** The templates in use, and the pool's fingerprint. */
  readonly templateNames: pulumi.Output<TemplateNames>;

  constructor(name: string, args: WorkerPoolInputs, opts: pulumi.ComponentResourceOptions = {}) {
    const { given, options } = poolArguments.take(name, args, opts);
    super("talos-fleet:index:WorkerPool", name, {}, options);
    const members = new Members(
      this,
      given.map((resolved) => this.declare(name, resolved)),
    );
    this.machineDeployment = members.resource((made) => made.deployment);
    this.machineTemplate = members.resource((made) => made.machine);
    this.configTemplate = members.resource((made) => made.config);
    this.machineDeploymentName = members.output((made) => made.deploymentName);
    this.templateNames = members.output((made) => made.templateNames);
    this.registerOutputs({ machineDeploymentName: this.machineDeploymentName, templateNames: this.templateNames });
  }

  /** @internal */
  private declare(name: string, given: Resolved) {
    const scope = new Scope(this, name);
    const link = reachingSigner(scope, given, given.link(scope));
    poolsOf.set(given.pool.cluster, withSiblings(given.pool));
    const watch = link.watch ?? new HazardWatch(link.cluster, []);
    const hazards = watch.poolHooks(scope, given.pool, given.hazards);
    const { stamp, pool } = stampPool(scope, given, hazards.stamp);
    const names = pool.then(templateNames);
    const from = <T>(build: (pool: Pool, names: TemplateNames) => T) =>
      Promise.all([pool, names]).then((both) => build(...both));

    // Pulumi needs each resource's type at once, but the pool's stamp loads from state later. So today's defaults give
    // the type, and `content` gives the real object.
    const asNew = given.pool;
    const namesAsNew = templateNames(asNew);

    const content = from(machineDeployment);
    const mayTakeOver = Boolean(link.adopted || asNew.settings.templateNames);
    const takeUp = (as: string, build: (pool: Pool, names: TemplateNames) => Manifest) =>
      takeUpHook(scope, as, () => from(build), mayTakeOver ? undefined : content);
    const inherited = inheritedTemplates(scope, asNew, pool);

    const machine = scope.object(machineTemplate(asNew, namesAsNew), {
      steering: inherited.steering,
      as: "machine",
      content: from(machineTemplate),
      retained: true,
      dependsOn: pool.then<pulumi.Resource[]>(({ machine: { clone } }) => [
        stamp,
        ...link.after,
        ...(clone ? given.catalog.resourcesOf(clone.golden) : []),
      ]),
      hooks: { beforeCreate: [takeUp("machine", machineTemplate), ...inherited.checks, goldenHook(scope, pool)] },
    });
    const data = pulumi
      .output({ tokens: link.tokens, join: link.join, logins: saveLogins(scope, asNew, names) })
      .apply(async ({ tokens, join, logins }) => machineConfigText(await pool, tokens, join, logins));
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
    const { onCreate, beforeDelete } = declarePool(scope, asNew, link.site);
    const deployment = scope.object(manifest, {
      content,
      dependsOn: [machine, config],
      deletedWith: link.owner,
      hooks: withHooks(hazards.deployment(content), {
        ...deploymentHooks(scope, asNew, content, { mayTakeOver, onCreate }),
        beforeDelete,
      }),
    });
    for (const watcher of watchers(asNew)) scope.object(watcher, { dependsOn: deployment, hooks: { beforeDelete } });
    deployment.id.apply(async () => warnOfUnreadyGolden(scope, await pool));

    const deploymentName = dependingOn(deployment, manifest.metadata.name);
    return { deployment, machine, config, deploymentName, templateNames: pulumi.output(names) };
  }
}

/** Saves the platform's defaults as a new pool's stamp, and resolves the pool again with the stamp that state holds. */
function stampPool(scope: Scope, { pool: input, barrier, locate }: Resolved, onCreate: readonly pulumi.ResourceHook[]) {
  const notes = new Report();
  const fresh = withoutUndefined(stampFor(input, notes));
  const tell = () => notes.findings.forEach((finding) => scope.warn(formatProblem(locate(finding))));
  const stamp = scope.saveOnce(`defaults-${input.settings.defaultsGeneration}`, fresh, {
    hooks: { beforeCreate: [...onCreate, ...(notes.findings.length > 0 ? [scope.hook("defaults", tell)] : [])] },
  });

  const report = new Report();
  const resolved = settle<unknown>(stamp.output).then((stored) =>
    resolvePool(input, input.settings.stamp ?? stampSchema.parse(stored ?? fresh), report),
  );
  barrier.add(resolved.then(() => report.findings.map(locate)));
  return { stamp, pool: barrier.open.then(() => resolved) };
}

export const poolArguments = new ArgumentResolver(check, {
  title: "WorkerPool",
  kind: "pool",
  objects: ({ pool }) => poolManifests(pool),
});

function check(all: WorkerPoolArgs, checker: Checker): Resolved {
  const {
    controlPlane,
    cluster: described,
    platform: platformArgs,
    secrets,
    join,
    catalog: catalogArgs,
    ...args
  } = all;
  const { keys, locate } = inheritPool(checker, args);
  const resolve = (report: Report) => {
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
    const settings = checkShape(namedPoolSchema, keys, report);
    checkJoin(join, report);
    if (!cluster || !settings) return undefined;

    checkAlias(cluster.talos, catalog.catalog, report.at(own ? "controlPlane" : "cluster"));
    const input = { name: settings.name, settings, cluster, catalog: catalog.catalog };
    const link = (scope: Scope) => own ?? linkForeignCluster(scope, cluster, secrets, join);
    const pool = resolvePool(input, stampFor(input, report), report);
    checkPodRange(withSiblings(pool), report.at("maxReplicas"));
    dropIgnored(cluster.ignoreRules, report);
    const hazards = located(hazardsUnder(report), locate)
      .filter(({ path }) => path[0] !== "catalog")
      .map((hazard) =>
        ["platform", "cluster"].includes(`${hazard.path[0]}`) ? hazard : { ...hazard, pool: pool.name },
      );
    return { pool, catalog, link, hazards };
  };
  return { ...checker.run(resolve, locate), barrier: new Barrier(checker.subject), locate };
}
