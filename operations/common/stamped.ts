import { Report } from "../../components/base/checks/problems";
import type { LiveObject } from "../../components/live/cluster";
import { builtFromOf, goldenOf } from "../../components/live/objects";
import { type Pool, resolvePool, stampFor } from "../../components/model/pool/resolve";

/**
 * The loader resolves every pool as new, but one that exists keeps the source of its disks. Its stamp is in state,
 * so this goes by what its MachineDeployment says that it was built from.
 */
export function asStamped(pool: Pool, deployment: LiveObject | undefined): Pool {
  if (!deployment || !builtFromOf(deployment).osImage || pool.settings.stamp) return pool;
  const golden = goldenOf(deployment)?.name;
  const unheard = new Report();
  return resolvePool(pool, { ...stampFor(pool, unheard), clone: golden !== undefined, golden }, unheard);
}
