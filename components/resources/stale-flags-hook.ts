import * as pulumi from "@pulumi/pulumi";
import type { Named } from "../base/kubernetes/kinds";
import { tenantId } from "../base/kubernetes/names";
import type { ControlPlane } from "../model/control-plane/resolve";
import { staleFlags } from "../model/control-plane/stale-flags";
import { notYetKnown } from "../runtime/late/rules";
import { refuseAndPreviewOn } from "../runtime/refuse-change";
import type { Scope } from "../runtime/scope";

/** For updates of a KamajiControlPlane: speaks up if Kamaji would keep a flag that the edit removes. */
export function droppingFlags(scope: Scope, { cluster, flags }: ControlPlane): pulumi.ResourceHook {
  return scope.hook("stale-flags", async ({ oldInputs }) => {
    // A flag that a preview does not know may be the very one that seems to go.
    if (pulumi.runtime.isDryRun() && flags.apiServer.some((flag) => flag.includes(notYetKnown))) return;
    const before = oldInputs as Named<"KamajiControlPlane"> | undefined;
    const stale = staleFlags(before?.spec?.apiServer?.extraArgs, flags.apiServer);
    const tenant = `Tenant ${tenantId(cluster)}`;
    if (stale?.isRefused)
      await refuseAndPreviewOn(`${tenant} cannot be changed this way:\n${stale.message}`, scope.component);
    else if (stale) scope.warn(`${tenant}: ${stale.message}`);
  });
}
