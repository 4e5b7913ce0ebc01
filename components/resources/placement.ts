/** Keeps an edit of the assignment from deleting a tenant in one stack, or from making it anew in another. */
import * as pulumi from "@pulumi/pulumi";
import { tenantId } from "../base/kubernetes/names";
import type { LiveCluster } from "../live/cluster";
import { ifReadable, unreadable } from "../live/errors";
import { holderOf, markHolder } from "../live/holder";
import type { Assignment } from "../model/fleet/part";
import { parseStackName } from "../model/shards/assignment";
import type { Tenant } from "../model/tenant/resolve";
import { Refusal } from "../runtime/arguments";
import { siteOf } from "../runtime/connection";
import { isLeftover } from "../runtime/intent";
import { resourceHook } from "../runtime/mocks";
import { refusePoolLoss } from "./pool-protection";

function notMoved(id: string, holder: string, assigned: string): Refusal {
  return new Refusal(
    `Tenant ${id} is in stack ${holder}, but the fleet assigns it to ${assigned}, so it is left as it is. Run ` +
      `\`talos-fleet move --stack ${parseStackName(holder).root}\`, or undo the edit of its shard or of platform.shards.count.`,
  );
}

/** The name of each resource of a tenant starts with the tenant's ID. */
const tenantOf = (resourceName: string) => resourceName.split("/", 2).join("/");

async function refuseIfHeldElsewhere(live: LiveCluster, { controlPlane: { cluster } }: Tenant): Promise<void> {
  const stack = pulumi.getStack();
  const read = live.get(cluster.platform.clusterApi.kinds.Cluster, cluster);
  const found = await (pulumi.runtime.isDryRun() ? ifReadable(read) : read);
  // A killed update may have made the Cluster and not yet marked it with its shard.
  if (found === unreadable || isLeftover(found)) return;
  const holder = holderOf(found, pulumi.getProject(), parseStackName(stack).root);
  if (holder && holder !== stack) throw notMoved(tenantId(cluster), holder, stack);
}

/** Gives every resource of a tenant its guards, so that they also hold for a tenant whose first update failed. */
export function placementGuards(
  provider: pulumi.ProviderResource,
  own: ReadonlyMap<string, Tenant>,
  assignment: Assignment,
): pulumi.ResourceTransformation {
  const stack = pulumi.getStack();
  const site = siteOf(provider);
  const { live } = site;
  const hook = (
    purpose: string,
    onDryRun: boolean,
    callback: (id: string, args: pulumi.ResourceHookArgs) => Promise<void>,
  ) => resourceHook(`talos-fleet:${site.name}:${purpose}`, (args) => callback(tenantOf(args.name), args), { onDryRun });

  // State holds this name, so it may never change.
  const leaving = hook("leaving", true, async (id, args) => {
    const assigned = assignment[id] ?? stack;
    if (assigned !== stack) throw notMoved(id, stack, assigned);
    // In state from release 0.1.0, a pool has no delete hook but this.
    await refusePoolLoss(site, args);
  });
  const arriving = hook("arriving", true, (id) => refuseIfHeldElsewhere(live, own.get(id)!));
  const arrived = hook("arrived", false, (id) =>
    markHolder(live, own.get(id)!.controlPlane.cluster, own.get(id)!.shard),
  );

  return ({ type, name, props, opts }) => {
    const { hooks = {} } = opts;
    const isFacts = name === `${tenantOf(name)}/facts`;
    const marked = type.endsWith(":Cluster") && own.get(tenantOf(name))?.shard !== undefined;
    const guarded = {
      ...hooks,
      beforeDelete: [leaving, ...(hooks.beforeDelete ?? [])],
      ...(isFacts && { beforeCreate: [arriving, ...(hooks.beforeCreate ?? [])] }),
      ...(marked && { afterCreate: [arrived, ...(hooks.afterCreate ?? [])] }),
    };
    return { props, opts: { ...opts, hooks: guarded } };
  };
}
