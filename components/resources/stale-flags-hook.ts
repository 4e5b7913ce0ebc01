import type * as pulumi from "@pulumi/pulumi";
import { tenantId } from "../base/kubernetes/names";
import { digList } from "../base/values/data";
import type { ControlPlane } from "../model/control-plane/resolve";
import { staleFlags } from "../model/control-plane/stale-flags";
import { refuseAndPreviewOn } from "../runtime/refuse-change";
import type { Scope } from "../runtime/scope";

/** For updates of a KamajiControlPlane: speaks up if Kamaji would keep a flag that the edit removes. */
export function droppingFlags(scope: Scope, { cluster, flags }: ControlPlane): pulumi.ResourceHook {
  return scope.hook("stale-flags", async ({ oldInputs }) => {
    const stale = staleFlags(digList(oldInputs, "spec", "apiServer", "extraArgs").map(String), flags.apiServer);
    const tenant = `Tenant ${tenantId(cluster)}`;
    if (stale?.isRefused)
      await refuseAndPreviewOn(`${tenant} cannot be changed this way:\n${stale.message}`, scope.component);
    else if (stale) scope.warn(`${tenant}: ${stale.message}`);
  });
}
