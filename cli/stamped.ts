import { Report } from "../components/checks/problems";
import type { LiveObject } from "../components/live/cluster";
import { builtFromOf } from "../components/live/objects";
import { type Pool, resolvePool, stampFor } from "../components/pool/resolve";

/**
 * The loader resolves every pool as new, but one that exists keeps the source of its disks. Its stamp is in state,
 * so this goes by what its MachineDeployment says that it was built from.
 */
export function asStamped(pool: Pool, deployment: LiveObject | undefined): Pool {
  const source = deployment && builtFromOf(deployment).osImage;
  if (!source || pool.settings.stamp) return pool;
  const golden = /^clone of [^/]+\/(.+)$/.exec(source)?.[1];
  const unheard = new Report();
  return resolvePool(pool, { ...stampFor(pool, unheard), clone: golden !== undefined, golden }, unheard);
}
