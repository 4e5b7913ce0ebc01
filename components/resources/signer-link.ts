/** Holds a pool whose Talos dials the signer by address until the signer answers there. */
import * as pulumi from "@pulumi/pulumi";
import { deploymentName, secretNames, tenantId } from "../base/kubernetes/names";
import { withoutUndefined } from "../base/values/data";
import { seconds } from "../base/values/duration";
import { ClusterError, ifReadable, unreadable } from "../live/errors";
import { dialsByAddress, firstTalosToDialByName, SignerAddress, signerCertificateOf } from "../live/signer-address";
import type { Pool } from "../model/pool/resolve";
import type { Barrier } from "../runtime/arguments";
import { settle } from "../runtime/outputs";
import type { Scope } from "../runtime/scope";
import type { ControlPlaneLink } from "./control-plane";

async function serveAddress(scope: Scope, pool: Pool, address: string): Promise<void> {
  const { cluster } = pool;
  const { kamaji, clusterApi, timeouts } = cluster.platform;
  const signer = new SignerAddress(scope.live, cluster, kamaji.kind, address);
  const need =
    `Pool ${pool.name} of ${tenantId(cluster)} runs Talos ${pool.machine.flavour.version}, which dials the signer at ` +
    `${address}`;
  const byHand =
    `The signer is the container that issues workers' Talos certificates. Unless its own certificate lists that address, its workers reboot every 70 minutes. Have the cluster's ` +
    `owner add it and restart the control plane, or use Talos ${firstTalosToDialByName} or later.`;
  const preview = pulumi.runtime.isDryRun();
  try {
    const state = await signer.state();
    if (state === "unknown") {
      const sought = `Certificate ${secretNames(cluster).signer} with a ${kamaji.kind.apiVersion} KamajiControlPlane`;
      return scope.warn(`${need}, but no ${sought} was found. ${byHand}`);
    }
    if (state === "unserved") {
      const notice = `${need}. Adding that to the signer's certificate restarts the control plane's pods once.`;
      if (preview) scope.warn(notice);
      else scope.inform(notice);
    }
    if (!preview) await signer.serve(seconds(timeouts.controlPlane));
  } catch (error) {
    if (!(error instanceof ClusterError)) throw error;
    if (preview) return;
    if (error.status !== 403) throw error;
    // The stack of a pool on another's cluster may lack the rights. That must not stop a pool that already runs.
    const problem = `${need}. ${error.message} ${byHand}`;
    const own = { namespace: cluster.namespace, name: deploymentName(cluster, pool.name) };
    if (!(await scope.live.get(clusterApi.kinds.MachineDeployment, own))) throw new Error(problem, { cause: error });
    scope.warn(problem);
  }
}

/**
 * The link, with one more thing to wait for if the pool needs it. The address stays when the pool no longer does:
 * taking it away would restart the control plane, and cut off the old workers of a roll.
 */
export function reachingSigner(
  scope: Scope,
  { pool, barrier }: { readonly pool: Pool; readonly barrier: Barrier },
  link: ControlPlaneLink,
): ControlPlaneLink {
  if (!dialsByAddress(pool.machine.flavour.version)) return link;
  const wanted = link.join.apply(async ({ apiAddress }) => {
    await barrier.open;
    // A Certificate that was made again has lost the address, so its UID is an input too.
    const found = await ifReadable(signerCertificateOf(scope.live, pool.cluster));
    return withoutUndefined({ apiAddress, certificate: found === unreadable ? undefined : found?.metadata.uid });
  });
  const serve = scope.hook("signer-address", async () => {
    const known = await settle(wanted);
    if (known) await serveAddress(scope, pool, known.apiAddress);
  });
  const served = scope.record("signer-address", wanted, {
    dependsOn: link.after,
    hooks: { beforeCreate: [serve], beforeUpdate: [serve] },
  });
  return { ...link, after: [...link.after, served] };
}
