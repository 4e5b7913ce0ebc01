/** Keeps an edit of the assignment from deleting a tenant in one stack, or from making it anew in another. */
import * as pulumi from "@pulumi/pulumi";
import type { LiveCluster } from "../live/cluster";
import { ifReadable, unreadable } from "../live/errors";
import { parseStackName } from "../model/shards/assignment";
import { holderOf, markHolder } from "../live/holder";
import type { Assignment } from "../model/fleet/part";
import type { Tenant } from "../model/tenant/resolve";
import { tenantId } from "../base/kubernetes/names";
import { Refusal } from "../runtime/arguments";
import { siteOf } from "../runtime/connection";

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
  const holder = found === unreadable ? undefined : holderOf(found, pulumi.getProject(), parseStackName(stack).root);
  if (holder && holder !== stack) throw notMoved(tenantId(cluster), holder, stack);
}

/** Gives every resource of a tenant its guards, so that they also hold for a tenant whose first update failed. */
export function placementGuards(
  provider: pulumi.ProviderResource,
  own: ReadonlyMap<string, Tenant>,
  assignment: Assignment,
): pulumi.ResourceTransformation {
  const stack = pulumi.getStack();
  const { live, name: site } = siteOf(provider);
  const hook = (purpose: string, onDryRun: boolean, callback: (id: string) => void | Promise<void>) =>
    new pulumi.ResourceHook(`talos-fleet:${site}:${purpose}`, ({ name }) => callback(tenantOf(name)), { onDryRun });

  // State holds this name, so it may never change.
  const leaving = hook("leaving", true, (id) => {
    const assigned = assignment[id] ?? stack;
    if (assigned !== stack) throw notMoved(id, stack, assigned);
  });
  const arriving = hook("arriving", true, (id) => refuseIfHeldElsewhere(live, own.get(id)!));
  const arrived = hook("arrived", false, (id) =>
    markHolder(live, own.get(id)!.controlPlane.cluster, own.get(id)!.shard),
  );

  return ({ type, name, props, opts }) => {
    const { hooks = {} } = opts;
    const isAnchor = name === `${tenantOf(name)}/facts`;
    const marked = type.endsWith(":Cluster") && own.get(tenantOf(name))?.shard !== undefined;
    const guarded = {
      ...hooks,
      beforeDelete: [leaving, ...(hooks.beforeDelete ?? [])],
      ...(isAnchor && { beforeCreate: [arriving, ...(hooks.beforeCreate ?? [])] }),
      ...(marked && { afterCreate: [arrived, ...(hooks.afterCreate ?? [])] }),
    };
    return { props, opts: { ...opts, hooks: guarded } };
  };
}
