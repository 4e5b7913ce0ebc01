/** Keeps an update from moving a tenant's data. Kamaji does that whenever it is given another DataStore. */
import type * as pulumi from "@pulumi/pulumi";
import { tenantId } from "../base/kubernetes/names";
import { readControlPlane } from "../live/endpoint";
import { ifReadable, unreadable } from "../live/errors";
import type { ControlPlane } from "../model/control-plane/resolve";
import { dataStoreProblem, type TenantFacts } from "../model/tenant/change-rules";
import { neededToUpdate } from "../runtime/checks";
import { refuseAndPreviewOn } from "../runtime/refuse-change";
import type { Scope } from "../runtime/scope";

/** Those whose DataStore differs from the one in state. The rules about change judge them, and one refusal is enough. */
const edited = new WeakSet<ControlPlane>();

/** For the rules about change: the live control plane's DataStore, if the files name another than state does. */
export async function appliedDataStore(scope: Scope, controlPlane: ControlPlane, before: TenantFacts) {
  if (before.fixed["platform.dataStore"] === controlPlane.dataStore) return undefined;
  edited.add(controlPlane);
  const plane = await ifReadable(readControlPlane(scope.live, before));
  return plane === unreadable ? undefined : plane?.spec?.dataStoreName;
}

/**
 * For updates of a KamajiControlPlane. If its data was moved and neither the files nor state know of it, any update
 * would send the old DataStore along.
 */
export function keepingDataStore(scope: Scope, controlPlane: ControlPlane): pulumi.ResourceHook {
  const { cluster, dataStore } = controlPlane;
  return scope.hook("data-store", async () => {
    if (edited.has(controlPlane)) return;
    const plane = await neededToUpdate(readControlPlane(scope.live, cluster));
    if (!plane?.status?.version) return;
    const problem = dataStoreProblem(cluster, plane.spec?.dataStoreName ?? dataStore, dataStore);
    if (!problem) return;
    await refuseAndPreviewOn(`Tenant ${tenantId(cluster)} cannot be changed this way:\n${problem}`, scope.component);
  });
}
