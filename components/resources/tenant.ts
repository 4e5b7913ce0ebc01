import * as pulumi from "@pulumi/pulumi";
import type { Problem, Remark, Report } from "../base/checks/problems";
import { checkShape, unnamed } from "../base/checks/shape";
import { serviceManifests, tenantManifests } from "../model/tenant/manifests";
import { isSpared, resolveTenant, type Tenant } from "../model/tenant/resolve";
import { tenantSchema } from "../model/tenant/schema";
import { Barrier, type Checker, platformArgument } from "../runtime/arguments";
import { Component, Members } from "../runtime/component";
import { ArgumentResolver } from "../runtime/late/resolver";
import { Scope } from "../runtime/scope";
import type { InheritanceArgs } from "./args/classes";
import type { CatalogArgs, PlatformArgs, PoolArgs, TenantArgs } from "./args/generated";
import type { TenantInputs } from "./args/generated-inputs";
import type { WithInputs } from "./args/inputs";
import { catalogArgument, type CatalogLink, type GoldenImageCatalog } from "./catalog";
import { inheritTenant } from "./classes";
import { controlPlaneArguments, TenantControlPlane } from "./control-plane";
import { recordFacts } from "./facts";
import { HazardWatch, located, type LocatedHazard } from "./hazards";
import { checkJoin, type JoinArgs } from "./join-inputs";
import { tellMember } from "./member";
import { type KubeconfigAddress, type KubeconfigArgs, kubeconfigArgsSchema } from "./kubeconfig";
import { pkiArguments, TalosPki } from "./pki";
import { poolArguments, WorkerPool } from "./pool";
import { checkSeed, secretsArguments, type Seed, TalosSecrets } from "./secrets";
import { registerServices, releaseNames } from "./services";
import { protecting } from "./tenant-protection";

/**
 * The keys of a tenant in a fleet file, with the whole platform and the catalog beside them. To drop a pool of a class in
 * a value of this type, write `TenantClusterArgs<PoolArgs | false>`.
 */
export interface TenantClusterArgs<Pool extends PoolArgs | false = PoolArgs>
  extends Omit<TenantArgs, "nodeGroups">, InheritanceArgs {
  /**
   * The pools by name, merged with those of the class. `false` drops one of those. With none, there is one named md0
   * that has the role `ingress-nginx`.
   * @default {}
   */
  nodeGroups?: Record<string, Pool> | undefined;
  /** The management cluster. It must name a `dataStore`. */
  readonly platform: PlatformArgs;
  /**
   * The goldens: a catalog of this program, or the description of another.
   * @default none, so disks are imported
   */
  readonly catalog?: GoldenImageCatalog | CatalogArgs;
  /**
   * Secrets to start from.
   * @default random values
   */
  readonly seed?: Seed;
  /**
   * Run-time inputs, of which the first values are saved in state.
   * @default read from the management cluster
   */
  readonly join?: JoinArgs;
  /**
   * Asks for the output `kubeconfig`. `{}` dials the tenant's host.
   * @default none, so no credential of the tenant's API is kept in state
   */
  readonly kubeconfig?: KubeconfigArgs;
}

/** The arguments, with an Output allowed wherever one can be taken. */
export type TenantClusterInputs = WithInputs<TenantClusterArgs<PoolArgs | false>, TenantInputs>;

interface Resolved {
  readonly tenant: Tenant;
  readonly catalog: CatalogLink;
  readonly seed?: Seed;
  readonly join?: JoinArgs;
  readonly kubeconfig?: KubeconfigAddress;
  readonly barrier: Barrier;
  /** Those of the platform, where it was checked apart from the tenant. */
  readonly platformHazards?: readonly LocatedHazard[];
  /** Ties a finding, whose path starts at the tenant, to where the tenant was written. */
  readonly locate: (finding: Remark) => Problem;
}

/** A whole tenant: its secrets, PKI, control plane, pools, controllers and addons. */
export class TenantCluster extends Component {
  /** Its tokens and cluster identity. */
  readonly secrets: TalosSecrets;
  /** Its Talos CA and the signer's certificate. */
  readonly pki: TalosPki;
  /** Its control plane. */
  readonly controlPlane: TenantControlPlane;
  /** Its pools by name. */
  readonly pools: Readonly<Record<string, WorkerPool>>;
  /** The Cluster API Cluster. Deleting it deletes the tenant. */
  readonly cluster: pulumi.CustomResource;
  /** The addons' HelmReleases by name. Depending on one does not wait for Flux to install it. */
  readonly helmReleases: Readonly<Record<string, pulumi.CustomResource>>;
  /**
   * The API's public URL, or its URL inside the management cluster if it has no host. It is known in a first preview,
   * but a resource that uses it waits for the control plane.
   */
  readonly endpoint: pulumi.Output<string>;
  /** The name of the Secret that holds the administrator's kubeconfigs. Using it waits for the control plane. */
  readonly kubeconfigSecretName: pulumi.Output<string>;

  constructor(name: string, args: TenantClusterInputs, opts: pulumi.ComponentResourceOptions = {}) {
    const { given, options, outline: sampled } = tenantArguments.take(name, args, opts);
    const outline = (sampled ?? given.now!).tenant;
    const { deletionProtection } = outline.controlPlane.settings;
    super(
      "talos-fleet:index:TenantCluster",
      name,
      {},
      protecting(name, () => deletionProtection, options),
    );
    const scope = new Scope(this, name);
    const child = { parent: this };

    const begun = given.map((resolved) => ({ ...resolved, ...begin(scope, resolved, options) }));
    const ofSecrets = begun.map(({ tenant: { controlPlane }, seed, facts }) => {
      return { ...controlPlane.settings, profile: controlPlane.cluster.platform.profile, seed, after: [facts] };
    });
    const secrets = new TalosSecrets(name, secretsArguments.from(ofSecrets), child);
    const ofPki = begun.map(({ tenant, facts }) => ({ ...tenant.controlPlane.cluster, after: [facts] }));
    const pki = new TalosPki(name, pkiArguments.from(ofPki), child);
    const ofControlPlane = begun.map(({ tenant: { controlPlane }, join, kubeconfig, facts, watch }) => {
      return { controlPlane, secrets, pki, join, kubeconfig, facts, watch };
    });
    const controlPlane = new TenantControlPlane(name, controlPlaneArguments.from(ofControlPlane), child);

    const pools = outline.pools.map(({ name: poolName }, i) => {
      const ofPool = begun.map(({ tenant, catalog, barrier, locate }) => ({
        pool: tenant.pools[i]!,
        catalog,
        barrier,
        link: () => controlPlane.link,
        locate: (finding: Remark) => locate({ ...finding, path: ["nodeGroups", poolName, ...finding.path] }),
      }));
      return [poolName, new WorkerPool(`${name}/${poolName}`, poolArguments.from(ofPool), child)] as const;
    });
    const releases = begun.map(({ tenant, watch }) => {
      const { owner, after, cluster } = controlPlane.link;
      // The storage controller detaches the volumes of the workers that hibernation drains, so it stops after them.
      const stopped = cluster.hibernated ? after : [];
      const registered = registerServices(scope, serviceManifests(tenant), owner!, watch, stopped);
      scope.guard(deletionProtection, [secrets, pki, controlPlane, ...pools.map(([, pool]) => pool)]);
      return registered;
    });
    const members = new Members(this, releases);

    this.secrets = secrets;
    this.pki = pki;
    this.controlPlane = controlPlane;
    this.pools = Object.fromEntries(pools);
    this.cluster = controlPlane.cluster;
    this.helmReleases =
      releases.now ??
      Object.fromEntries(
        releaseNames(serviceManifests(outline)).map((key) => [key, members.resource((made) => made[key]!)]),
      );
    this.endpoint = controlPlane.endpoint;
    this.kubeconfigSecretName = controlPlane.kubeconfigSecretName;
    this.registerOutputs({ endpoint: this.endpoint, kubeconfigSecretName: this.kubeconfigSecretName });
  }

  /**
   * The administrator's kubeconfig as a secret, for a Kubernetes provider. It is unknown until the control plane runs.
   * @throws unless the argument `kubeconfig` asks for it.
   */
  get kubeconfig(): pulumi.Output<string> {
    return this.controlPlane.kubeconfig;
  }
}

/** Records the tenant's facts, on which all the rest of it depends. */
function begin(scope: Scope, resolved: Resolved, opts: pulumi.ResourceOptions) {
  const { tenant, seed, barrier, locate, platformHazards = [] } = resolved;
  const { cluster, settings } = tenant.controlPlane;
  tellMember(tenant);
  const seeded = seed !== undefined;
  const hazards = [
    ...platformHazards.filter((hazard) => !isSpared(tenant, hazard)),
    ...located(tenant.hazards, locate),
  ];
  const watch = new HazardWatch(cluster, hazards, Boolean(settings.adopted) || seeded);
  return { watch, facts: recordFacts(scope, tenant.controlPlane, { opts, after: barrier.open, seeded, watch }) };
}

export const tenantArguments = new ArgumentResolver(check, {
  title: "TenantCluster",
  kind: "tenant",
  needsOutline: true,
  objects: ({ tenant }) => tenantManifests(tenant),
});

function check(
  { catalog: catalogArgs, seed, join, kubeconfig: address, ...args }: TenantClusterArgs<PoolArgs | false>,
  checker: Checker,
): Resolved {
  const { keys, platform: platformArgs, locate } = inheritTenant(checker, args);
  const resolve = (report: Report) => {
    const platform = platformArgument(platformArgs, report);
    const catalog = catalogArgument(catalogArgs, platform, report);
    const settings = checkShape(tenantSchema, keys, report, unnamed);
    checkSeed(seed, report);
    checkJoin(join, report);
    const kubeconfig = checkShape(kubeconfigArgsSchema, address, report.at("kubeconfig"));
    return settings && { tenant: resolveTenant(settings, platform, catalog.catalog, report), catalog, kubeconfig };
  };
  return { ...checker.run(resolve, locate), seed, join, barrier: new Barrier(checker.subject), locate };
}
