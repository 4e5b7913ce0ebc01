/** Keeps an edit of the assignment from deleting a tenant in one stack, or from making it anew in another. */
import * as pulumi from "@pulumi/pulumi";
import { tenantId } from "../base/kubernetes/names";
import type { LiveCluster } from "../live/cluster";
import { holderOf, markHolder } from "../live/holder";
import { parseStackName } from "../model/shards/assignment";
import type { Tenant } from "../model/tenant/resolve";
import { Refusal } from "../runtime/arguments";
import { neededToUpdate } from "../runtime/checks";
import type { Site } from "../runtime/connection";
import { isLeftover } from "../runtime/intent";
import { resourceHook } from "../runtime/hook";
import { declaredOn } from "./declared";
import { refusePoolLoss } from "./pool-protection";
import { tenantIdIn } from "./tenant-id";

function notMoved(id: string, holder: string, assigned: string): Refusal {
  return new Refusal(
    `Tenant ${id} is in stack ${holder}, but the fleet assigns it to ${assigned}, so it is left as it is. Run ` +
      `\`talos-fleet move --stack ${parseStackName(holder).root}\`, or undo the edit of its shard or of platform.shards.count.`,
  );
}

async function refuseIfHeldElsewhere(live: LiveCluster, { controlPlane: { cluster } }: Tenant): Promise<void> {
  const stack = pulumi.getStack();
  const found = await neededToUpdate(live.get(cluster.platform.clusterApi.kinds.Cluster, cluster));
  // A killed update may have made the Cluster and not yet marked it with its shard.
  if (isLeftover(found)) return;
  const holder = holderOf(found, pulumi.getProject(), parseStackName(stack).root);
  if (holder && holder !== stack) throw notMoved(tenantId(cluster), holder, stack);
}

const leavingHooks = new WeakMap<Site, pulumi.ResourceHook>();

/** State holds this name, so it may never change, and a program that no longer calls `deployFleet` needs it too. */
export function leavingHook(site: Site): pulumi.ResourceHook {
  const stack = pulumi.getStack();
  const refuse: pulumi.ResourceHookFunction = async (args) => {
    const id = tenantIdIn(args.name);
    const assigned = declaredOn(site).assignment[id] ?? stack;
    if (assigned !== stack) throw notMoved(id, stack, assigned);
    // In state from release 0.1.0, a pool has no delete hook but this.
    await refusePoolLoss(site, args);
  };
  if (!leavingHooks.has(site))
    leavingHooks.set(site, resourceHook(`talos-fleet:${site.name}:leaving`, refuse, { onDryRun: true }));
  return leavingHooks.get(site)!;
}

/** Gives every resource of a tenant its guards, so that they also hold for a tenant whose first update failed. */
export function placementGuards(site: Site, own: ReadonlyMap<string, Tenant>): pulumi.ResourceTransformation {
  const { live } = site;
  const hook = (purpose: string, onDryRun: boolean, callback: (tenant: Tenant) => Promise<void>) =>
    resourceHook(`talos-fleet:${site.name}:${purpose}`, ({ name }) => callback(own.get(tenantIdIn(name))!), {
      onDryRun,
    });

  const leaving = leavingHook(site);
  const arriving = hook("arriving", true, (tenant) => refuseIfHeldElsewhere(live, tenant));
  const arrived = hook("arrived", false, ({ controlPlane, shard }) => markHolder(live, controlPlane.cluster, shard));

  return ({ type, name, props, opts }) => {
    const { hooks = {} } = opts;
    const isFacts = name === `${tenantIdIn(name)}/facts`;
    const marked = type.endsWith(":Cluster") && own.get(tenantIdIn(name))?.shard !== undefined;
    const guarded = {
      ...hooks,
      beforeDelete: [leaving, ...(hooks.beforeDelete ?? [])],
      ...(isFacts && { beforeCreate: [arriving, ...(hooks.beforeCreate ?? [])] }),
      ...(marked && { afterCreate: [arrived, ...(hooks.afterCreate ?? [])] }),
    };
    return { props, opts: { ...opts, hooks: guarded } };
  };
}
