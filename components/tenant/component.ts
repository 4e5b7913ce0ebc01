import * as pulumi from "@pulumi/pulumi";
import { catalogArgument, type CatalogLink, type GoldenImageCatalog } from "../resources/catalog";
import type { CatalogArgs } from "../model/catalog/schema";
import { asProblem, type Finding, type Problem } from "../base/checks/problems";
import { checkShape, unnamed } from "../base/checks/shape";
import { TenantControlPlane } from "../resources/control-plane";
import { tenantAnchor } from "../resources/facts";
import { checkArguments, Checked, Gate, platformArgument } from "../runtime/arguments";
import type { JoinArgs } from "../resources/join-inputs";
import { Scope } from "../runtime/scope";
import { TalosPki } from "../identity/pki-component";
import { checkSeed, type Seed, TalosSecrets } from "../resources/secrets";
import type { PlatformArgs } from "../model/platform/schema";
import { WorkerPool } from "../resources/pool";
import { serviceManifests } from "../model/tenant/manifests";
import { resolveTenant, type Tenant } from "../model/tenant/resolve";
import { type TenantArgs, tenantSchema } from "../model/tenant/schema";

/** The keys of a tenant in a fleet file, with the whole platform and the catalog beside them. */
export interface TenantClusterArgs extends TenantArgs {
  /** The management cluster. It must name a `dataStore`. */
  readonly platform: PlatformArgs;
  /** The goldens: a catalog of this program, or the description of another. @default none, so disks are imported */
  readonly catalog?: GoldenImageCatalog | CatalogArgs;
  /** Secrets to start from. @default random values */
  readonly seed?: Seed;
  /** Run-time inputs to stamp. @default read from the management cluster */
  readonly join?: JoinArgs;
}

interface Plan {
  readonly tenant: Tenant;
  readonly catalog: CatalogLink;
  readonly seed?: Seed;
  readonly join?: JoinArgs;
  readonly gate: Gate;
  /** Ties a finding, whose path starts at the tenant, to where the tenant was written. */
  readonly locate: (finding: Finding) => Problem;
}

/** A whole tenant: its secrets, PKI, control plane, pools, controllers and addons. */
export class TenantCluster extends pulumi.ComponentResource {
  readonly secrets: TalosSecrets;
  readonly pki: TalosPki;
  readonly controlPlane: TenantControlPlane;
  readonly pools: Readonly<Record<string, WorkerPool>>;
  /** The API's public URL, or its URL inside the management cluster if it has no host. */
  readonly endpoint: pulumi.Output<string>;
  /** The name of the Secret that holds the administrator's kubeconfigs. */
  readonly kubeconfigSecretName: pulumi.Output<string>;

  constructor(name: string, args: TenantClusterArgs, opts?: pulumi.ComponentResourceOptions);
  /** @internal */
  constructor(name: string, args: Checked<Plan>, opts?: pulumi.ComponentResourceOptions);
  constructor(name: string, args: TenantClusterArgs | Checked<Plan>, opts: pulumi.ComponentResourceOptions = {}) {
    const { tenant, catalog, seed, join, gate, locate } = args instanceof Checked ? args.value : check(name, args);
    super("talos-fleet:index:TenantCluster", name, {}, opts);
    const scope = new Scope(this, name);
    const child = { parent: this };
    const { controlPlane } = tenant;
    const { cluster, settings } = controlPlane;

    const anchor = tenantAnchor(scope, controlPlane, { opts, after: gate.open, seeded: seed !== undefined });
    const after = [anchor];
    const secrets = new TalosSecrets(
      name,
      new Checked({ ...settings, profile: cluster.platform.profile, seed, after }),
      child,
    );
    const pki = new TalosPki(name, new Checked({ ...cluster, after }), child);
    this.controlPlane = new TenantControlPlane(name, new Checked({ controlPlane, secrets, pki, join, anchor }), child);
    const { link } = this.controlPlane;

    const pools = tenant.pools.map((pool) => {
      const locateInPool = (finding: Finding) =>
        locate({ ...finding, path: ["nodeGroups", pool.name, ...finding.path] });
      const plan = new Checked({ pool, catalog, gate, link: () => link, locate: locateInPool });
      return [pool.name, new WorkerPool(`${name}/${pool.name}`, plan, child)] as const;
    });
    for (const manifest of serviceManifests(tenant)) {
      // Deleting a release makes Flux uninstall it, which cannot finish once the tenant is going. Teardown removes them.
      scope.object(manifest, {
        dependsOn: link.owner,
        deletedWith: manifest.kind === "HelmRelease" ? link.owner : undefined,
      });
    }
    scope.guard(settings.deletionProtection, [secrets, pki, this.controlPlane, ...pools.map(([, pool]) => pool)]);

    this.secrets = secrets;
    this.pki = pki;
    this.pools = Object.fromEntries(pools);
    this.endpoint = this.controlPlane.endpoint;
    this.kubeconfigSecretName = this.controlPlane.kubeconfigSecretName;
    this.registerOutputs({ endpoint: this.endpoint, kubeconfigSecretName: this.kubeconfigSecretName });
  }
}

function check(
  name: string,
  { platform: platformArgs, catalog: catalogArgs, seed, join, ...args }: TenantClusterArgs,
): Plan {
  const subject = `TenantCluster ${name}`;
  const plan = checkArguments(subject, (report) => {
    const platform = platformArgument(platformArgs, report);
    const catalog = catalogArgument(catalogArgs, platform, report);
    const settings = checkShape(tenantSchema, args, report, unnamed);
    checkSeed(seed, report);
    return settings && { tenant: resolveTenant(settings, platform, catalog.catalog, report), catalog };
  });
  return { ...plan, seed, join, gate: new Gate(subject), locate: asProblem };
}
