/** Refuses a hazard where a run brings it in, and lets through one that the stack has deployed already. */
import * as pulumi from "@pulumi/pulumi";
import { kinds, knownKinds } from "../base/kubernetes/kinds";
import type { Manifest } from "../base/kubernetes/manifest";
import { tenantId } from "../base/kubernetes/names";
import { ifReadable, unreadable } from "../live/errors";
import { atVersion } from "../live/objects";
import type { Golden } from "../model/catalog/resolve";
import type { Cluster } from "../model/cluster/cluster";
import type { Pool } from "../model/pool/resolve";
import { refuseAndPreviewOn } from "../runtime/refuse-change";
import type { Scope } from "../runtime/scope";
import { evidence } from "./hazard-evidence";
import { bearsOnPool, broughtBy, goldenRefusal, type LocatedHazard, ofGolden, tenantRefusal } from "./hazard-verdict";

export { located, type LocatedHazard } from "./hazard-verdict";

/** What the cluster holds already is not new, whatever state says. Without a cluster, state decides. */
async function exists(read: Promise<object | undefined>): Promise<boolean> {
  const found = await ifReadable(read);
  return found !== undefined && found !== unreadable;
}

/** Puts the hooks about hazards before a resource's own. */
export const withHooks = (
  added: pulumi.ResourceHookBinding,
  own: pulumi.ResourceHookBinding,
): pulumi.ResourceHookBinding => ({
  ...own,
  beforeCreate: [...(added.beforeCreate ?? []), ...(own.beforeCreate ?? [])],
  beforeUpdate: [...(added.beforeUpdate ?? []), ...(own.beforeUpdate ?? [])],
});

/** The hazards of one tenant. It makes no hook for a tenant that has none. */
export class HazardWatch {
  /** Whether this run makes the tenant, or takes it over, and so creates all of its objects. */
  private arriving = false;
  private readonly refused = new Set<LocatedHazard>();

  /** @param inherited Whether the tenant has run elsewhere: it is adopted, restored, or given its secrets. */
  constructor(
    private readonly cluster: Cluster,
    private readonly hazards: readonly LocatedHazard[],
    private readonly inherited = false,
  ) {}

  /** Call it when the stack first comes to know the tenant. */
  async admit(scope: Scope): Promise<void> {
    this.arriving = true;
    if (this.inherited || this.hazards.length === 0) return;
    if (await exists(scope.live.get(this.cluster.platform.clusterApi.kinds.Cluster, this.cluster))) return;
    await this.refuse(scope, `Tenant ${tenantId(this.cluster)} is new, and would not work`, this.hazards);
  }

  /** For any of the tenant's objects but a MachineDeployment. */
  hooks(scope: Scope, object: Manifest): pulumi.ResourceHookBinding {
    const hazards = this.hazards.filter(({ rule, pool }) => !pool && evidence[rule]?.[object.kind]);
    const subject = `Tenant ${tenantId(this.cluster)}`;
    const hooks = this.judging(scope, subject, hazards, object, () => this.arriving);
    if (object.kind !== "Cluster" || this.hazards.length === 0) return hooks;
    // A restore can make the Cluster again under a tenant that state still knows.
    return { ...hooks, beforeCreate: [scope.hook("arrival", () => void (this.arriving = true))] };
  }

  /**
   * @param own The hazards of a pool that was declared by itself, which are not among the tenant's.
   * @returns The hooks for the pool's stamp, and for its MachineDeployment.
   */
  poolHooks(scope: Scope, pool: Pool, own: readonly LocatedHazard[] = []) {
    const hazards = [...own, ...this.hazards].filter((hazard) => bearsOnPool(hazard, pool.name));
    // An inherited tenant may take several runs to arrive. A pool that is added later is known by its new stamp.
    let stamped = false;
    const cameWithTenant = () => (this.inherited ? this.arriving || !stamped : this.arriving && own.length === 0);
    const isOld = () => cameWithTenant() || pool.settings.templateNames !== undefined;
    return {
      stamp: this.inherited && hazards.length > 0 ? [scope.hook("stamped", () => void (stamped = true))] : [],
      deployment: (wanted: Promise<Manifest>) =>
        this.judging(scope, `Pool ${pool.name} of ${tenantId(this.cluster)}`, hazards, wanted, isOld),
    };
  }

  /** @param isSettled Whether an object that is being created needs no verdict of its own. */
  private judging(
    scope: Scope,
    subject: string,
    hazards: readonly LocatedHazard[],
    wanted: Manifest | Promise<Manifest>,
    isSettled: () => boolean,
  ): pulumi.ResourceHookBinding {
    if (hazards.length === 0) return {};
    const brought = (before: Manifest | undefined, after: Manifest) => broughtBy(hazards, before, after);
    const create = async () => {
      const after = await wanted;
      if (isSettled()) return;
      if (await exists(scope.live.get(atVersion(knownKinds[after.kind], after.apiVersion), after.metadata))) return;
      await this.refuse(scope, `${subject} would not work with what is new in it`, brought(undefined, after));
    };
    const update = async ({ oldInputs }: pulumi.ResourceHookArgs) =>
      this.refuse(scope, `${subject} would not work after this change`, brought(oldInputs as Manifest, await wanted));
    return { beforeCreate: [scope.hook("new-hazards", create)], beforeUpdate: [scope.hook("changed-hazards", update)] };
  }

  private async refuse(scope: Scope, heading: string, hazards: readonly LocatedHazard[]): Promise<void> {
    // A preview goes on, and tells of each hazard once. An update must stop every object that brings it.
    const untold = hazards.filter((hazard) => !(pulumi.runtime.isDryRun() && this.refused.has(hazard)));
    if (untold.length === 0) return;
    for (const hazard of untold) this.refused.add(hazard);
    await refuseAndPreviewOn(tenantRefusal(heading, untold), scope.component);
  }
}

/**
 * For the creation of a golden, which never changes afterwards.
 * @param hazards The catalog's. Those of another entry of `images` are left to its golden.
 */
export function goldenHazardHooks(scope: Scope, golden: Golden, index: number, hazards: readonly LocatedHazard[]) {
  const own = ofGolden(hazards, index);
  const admit = async () => {
    if (await exists(scope.live.get(kinds.DataVolume, golden))) return;
    await refuseAndPreviewOn(goldenRefusal(golden.name, own), scope.component);
  };
  return own.length > 0 ? [scope.hook(`${golden.name}:hazards`, admit)] : [];
}
