/** Whether a pool that has left a tenant's declaration may be deleted. */

/** What a live MachineDeployment says of its workers. */
export interface PoolSize {
  /** How many it should have. Workers above that number are already on their way out. */
  readonly wanted: number;
  readonly ready: number;
}

export interface Removal {
  /** As `namespace/name`. */
  readonly tenant: string;
  readonly pool: string;
  readonly size: PoolSize;
  /** The tenant's pools that existed before this run and stay. */
  readonly staying: readonly PoolSize[];
  readonly protectPools: boolean;
}

/** Workers that have not joined stand in only for others that have not. */
const hasSuccessor = ({ size, staying }: Removal) =>
  staying.some(({ wanted, ready }) => wanted > 0 && (ready > 0 || size.ready === 0));

export function removalProblem(removal: Removal): string | undefined {
  const { tenant, pool, size, protectPools } = removal;
  const alone = !hasSuccessor(removal);
  if (size.wanted === 0 || !(alone || protectPools)) return undefined;
  const workers = `${size.wanted} worker${size.wanted === 1 ? "" : "s"}`;
  const why = protectPools ? "platform.protectPools is set" : "the tenant would be left with none of its workers";
  const empty = "keep it with minReplicas: 0 and maxReplicas: 0, apply that, and remove it then";
  const steps = protectPools
    ? `To delete it, ${empty}.${alone ? " First let another pool's workers join, if the tenant should keep running." : ""}`
    : "To replace it, declare the new pool beside it, and remove it once a new worker is ready. To go without " +
      `workers, ${empty}.`;
  return (
    `Pool ${pool} of ${tenant} is not deleted: it has ${workers}, and ${why}. If its name was changed by mistake, ` +
    `put ${pool} back. ${steps}`
  );
}
