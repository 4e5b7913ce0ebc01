/** The end of a throwaway tenant: as a user would delete it, and by force after whatever went wrong. */
import { keys } from "../../components/base/kubernetes/names";
import { ifReadable, unreadable } from "../../components/live/errors";
import { titleOf } from "../../components/live/objects";
import { some } from "../common/lists";
import { requireSuccess } from "./cluster-steps";
import { Sweep } from "./sweep";
import { reachTenant } from "../kubeconfig/reach";
import type { Trial } from "./trial";
import { withdraw } from "./workloads";

const sweepOf = ({ target, stack, throwaway, patienceSeconds }: Trial) =>
  new Sweep(target.live, stack.owner, throwaway.tenant, patienceSeconds);

/** Where teardown cannot reach a tenant's volumes, only the tenant itself can give them back. */
async function releaseVolumes({ target, throwaway, patienceSeconds }: Trial, namespace: string): Promise<string[]> {
  const { settings } = throwaway.tenant.controlPlane;
  if (settings.deleteVolumes) return [];
  const api = await ifReadable(reachTenant(target, { namespace, name: settings.name }));
  if (api === unreadable) return [];
  const released = await ifReadable(withdraw(api.live, patienceSeconds)).finally(() => api.close());
  return released === true ? [] : [`A volume of ${namespace}/${settings.name}, on the hypervisor`];
}

/** The step `delete`: the tenant leaves its fleet, and Pulumi removes it. */
export async function deleteTenant(trial: Trial): Promise<string> {
  const { stack, throwaway, cluster } = trial;
  await trial.deployment;
  const volumes = await releaseVolumes(trial, cluster.namespace);
  requireSuccess(await stack.update(throwaway, throwaway.files.empty), "teardown");
  await trial.until(async () => {
    // A golden outlives its stack by design.
    const objects = (await sweepOf(trial).find()).filter(({ metadata }) => !metadata.labels?.[keys.golden]);
    const left = [...volumes, ...objects.map(titleOf)];
    const remedy = "See why their controllers do not let go. The next run of verify tries again.";
    if (left.length === 0) return { found: true };
    return { link: "teardown", message: `The tenant is deleted, but not ${some(left)}.`, remedy };
  });
  return "Pulumi deleted the tenant, and nothing of it is left.";
}

export const hasRemains = async (trial: Trial): Promise<boolean> =>
  (await trial.stack.exists()) || (await sweepOf(trial).find()).length > 0;

/** Removes whatever this run or an earlier one made, and returns what would not go. */
export async function cleanUp(trial: Trial): Promise<string[]> {
  // This fails while an engine still works on the stack, which would put back what the sweep removes.
  await trial.stack.remove();
  const sweep = sweepOf(trial);
  const running = (await sweep.find()).filter(
    ({ kind, metadata }) => kind === "Cluster" && !metadata.deletionTimestamp,
  );
  const volumes = await Promise.all(running.map(({ metadata }) => releaseVolumes(trial, metadata.namespace!)));
  return [...volumes.flat(), ...(await sweep.run())];
}
