/** Whether a tenant's pending change can be the fix for its halt. Both are put in terms of the tenant's parts. */
import type { WaveRecord } from "../../components/model/rollout/record";
import type { ObjectChange, PlanFinding, PoolChange, TenantChange } from "../plan/model";
import { mends, type Reverted } from "./revert";

const controlPlane = "control plane";
const addonKinds = ["HelmRelease", "HelmRepository", "OCIRepository", "Deployment"];

/** Labels and annotations mend nothing, and a signer's renewal, which comes by itself, is an annotation. */
const substance = ({ fields }: ObjectChange) => fields.filter((path) => !/(^|\.)\w*metadata\b/i.test(path));

const matters = (object: ObjectChange) =>
  object.action !== "changed" || object.fields.length === 0 || substance(object).length > 0;

function partsOfObject(object: ObjectChange): string[] {
  const { kind, name } = object;
  if (addonKinds.includes(kind)) return [`addon ${name}`];
  const settings =
    kind === "KamajiControlPlane" ? substance(object).map((path) => path.split(/[.[]/, 2).join(".")) : [];
  return (settings.length > 0 ? settings : [`${kind} ${name}`]).map((part) => `${controlPlane}: ${part}`);
}

function partsOfPool({ pool, action, settings: bounds, objects }: PoolChange): string[] {
  const isResized = bounds.length > 0;
  // New bounds change the MachineDeployment's spec too, since its maxSurge follows them.
  const own = objects.filter((object) => matters(object) && !(isResized && object.kind === "MachineDeployment"));
  return [...(action !== "changed" || own[0] ? [`pool ${pool}`] : []), ...(isResized ? [`size of pool ${pool}`] : [])];
}

/** Such as `pool md0`, `size of pool md0`, `addon acme-cilium` or `control plane: spec.version`. The record stores these. */
export function partsOf({ settings, pools, secrets, objects }: TenantChange): string[] {
  const hibernated = settings.find(({ field }) => field === "hibernated");
  // A hibernated tenant passes for healthy, whatever was wrong with it.
  if (hibernated?.to === "true") return ["hibernation"];
  const all = [
    ...(hibernated ? ["hibernation"] : []),
    ...pools.flatMap(partsOfPool),
    // A Secret that is among the objects has only new labels.
    ...[...secrets, ...objects.filter((it) => it.kind !== "Secret" && matters(it))].flatMap(partsOfObject),
  ];
  return [...new Set(all)];
}

/** Why a wave halts. A watch gives the `tenant`, and the `part` too unless that is the control plane. */
export type WaveFinding = PlanFinding & { readonly part?: string };

/** By tenant, the parts that a watch found unwell. An update that failed names none. */
export function failedParts(problems: readonly WaveFinding[]): Record<string, string[]> {
  const failed: Record<string, string[]> = {};
  for (const { tenant, part = controlPlane } of problems) {
    if (tenant) failed[tenant] = [...new Set([...(failed[tenant] ?? []), part])];
  }
  return failed;
}

const poolIn = (part: string) => /^(?:size of )?pool (.+)/.exec(part)?.[1];

/**
 * The parts that failed, and those that waves have changed since the tenant was last well. One pool is not suspected
 * of another's failure. Undefined if the record does not say what failed.
 */
export function suspectsOf(tenant: string, waves: readonly WaveRecord[]): string[] | undefined {
  const own = waves.filter(({ tenants }) => tenants.includes(tenant));
  const failed = own.at(-1)?.failed?.[tenant];
  if (!failed) return undefined;
  const since = own.slice(own.findLastIndex(({ state }) => state === "done") + 1);
  const pools = failed.flatMap((part) => poolIn(part) ?? []);
  const changed = since
    .flatMap((wave) => wave.changed?.[tenant] ?? [])
    .filter((part) => pools.length === 0 || !poolIn(part) || pools.includes(poolIn(part)!));
  return [...new Set([...failed, ...changed])];
}

/** A pool that was taken back counts as changed only if it gets other templates than those that it was taken back from. */
export function isFix(change: TenantChange, suspects: readonly string[] | undefined, reverted?: Reverted): boolean {
  if (!suspects) return !reverted || mends(change, reverted);
  const pools = change.pools.filter(
    (pool) => !reverted?.pools.includes(pool.pool) || mends({ ...change, pools: [pool] }, reverted),
  );
  return partsOf({ ...change, pools }).some((part) =>
    suspects.some((suspect) => part === suspect || part.startsWith(`${suspect}:`)),
  );
}
