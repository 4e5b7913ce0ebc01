/** Whether a pool keeps a ready worker while it rolls. */
import { type RollLimits, unavailableAt } from "../../components/model/pool/roll-limits";
import { type Changes, type PlanFinding, poolsOf } from "./model";

/** Cluster API drains old workers at once, down to `replicas - maxUnavailable` ready ones. */
export const drainsAll = (limits: RollLimits, replicas: number): boolean =>
  replicas > 0 && unavailableAt(limits, replicas) === replicas;

export const availabilityProblems = (changes: Pick<Changes, "tenants">): PlanFinding[] =>
  poolsOf(changes)
    .filter(({ noReadyWorker }) => noReadyWorker)
    .map(({ tenant, pool, causes }) => ({
      severity: "warning",
      source: "preview",
      rule: "no-ready-worker",
      subject: `${tenant} pool ${pool}`,
      message: causes.some(({ field }) => field === "MachineDeployment")
        ? "Its MachineDeployment is deleted and created again, which leaves it with no ready worker. Add another pool first."
        : "The roll may leave it with no ready worker, since maxUnavailable lets all its workers be drained before a new " +
          "one is ready. Set maxUnavailable: 0 on the pool, with a maxSurge above 0.",
    }));
