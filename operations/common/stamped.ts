import { Report } from "../../components/base/checks/problems";
import type { LiveObject } from "../../components/base/kubernetes/live-object";
import { builtFromOf, recordedGolden } from "../../components/live/objects";
import { type Pool, resolvePool, stampFor } from "../../components/model/pool/resolve";

/**
 * The loader gives every pool today's defaults, but a pool that exists keeps the disk source in its stamp. The stamp is
 * in Pulumi's state, which is not read here, so this takes the source that the live MachineDeployment has on record.
 */
export function asStamped(pool: Pool, deployment: LiveObject | undefined): Pool {
  if (!deployment || !builtFromOf(deployment).osImage || pool.settings.stamp) return pool;
  const golden = recordedGolden(deployment)?.name;
  const unheard = new Report();
  return resolvePool(pool, { ...stampFor(pool, unheard), clone: golden !== undefined, golden }, unheard);
}
