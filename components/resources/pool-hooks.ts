/** What a pool checks and does on the live cluster around its own resources. */
import * as pulumi from "@pulumi/pulumi";
import { knownKinds } from "../base/kubernetes/kinds";
import type { Manifest } from "../base/kubernetes/manifest";
import { tenantId } from "../base/kubernetes/names";
import { seconds } from "../base/values/duration";
import { ifReadable, unreadable } from "../live/errors";
import { awaitImport, liveCloneProblem, readImportState } from "../live/golden-health";
import { atVersion, markTakenUp, stackOf } from "../live/objects";
import { clampReplicas, clashProblem } from "../live/pool";
import { unseenRollProblem } from "../live/takeover";
import type { Pool } from "../model/pool/resolve";
import { vmProblem } from "../model/substrate";
import { enforce } from "../runtime/checks";
import { refuseStep } from "../runtime/refuse-change";
import { type Scope, stackIdentity } from "../runtime/scope";
import { beforePoolUpdate, resumePool } from "./hibernation";

const titleOf = (pool: Pool) => `${pool.name} of ${tenantId(pool.cluster)}`;

/** Warns, and never fails: a preview that failed over one golden would stop every other tenant's update. */
export async function warnOfUnreadyGolden(scope: Scope, pool: Pool): Promise<void> {
  const golden = pool.machine.clone?.golden;
  const seen = golden && (await ifReadable(readImportState(scope.live, golden)));
  if (!seen || seen === unreadable || seen.state === "ready") return;
  scope.warn(`Pool ${titleOf(pool)} gets no new worker for now: its golden ${golden.name} ${seen.summary}.`);
}

/** For a machine template that is about to be created, which is when a pool is new or rolls. */
export function goldenHook(scope: Scope, resolved: Promise<Pool>): pulumi.ResourceHook {
  return scope.hook("golden", async () => {
    const pool = await resolved;
    const refusal = vmProblem(pool);
    if (refusal) await refuseStep(`Pool ${titleOf(pool)}: ${refusal}`);
    const { clone, diskSize } = pool.machine;
    if (!clone || !diskSize) return;
    if (!pulumi.runtime.isDryRun()) {
      await awaitImport(scope.live, clone.golden, {
        pool: titleOf(pool),
        seconds: seconds(pool.cluster.platform.timeouts.goldenImport),
        say: (message) => scope.inform(message),
      });
    }
    const disk = { size: diskSize, storageClass: clone.storageClass };
    const problem = liveCloneProblem(scope.live, clone.golden, disk, pool.catalog?.cloneCompatible ?? []);
    await enforce(problem.then((found) => found && `Pool ${titleOf(pool)}: ${found}`));
  });
}

/**
 * For a template that is about to be created, and may exist already.
 * @param deployment The pool's, unless it may take over another's. Another stack's pool of the same name can have the
 * same templates, which would be overwritten before the MachineDeployment is refused.
 */
export function takeUpHook(
  scope: Scope,
  as: string,
  template: () => Promise<Manifest>,
  deployment?: Promise<Manifest>,
): pulumi.ResourceHook {
  const takeUp = async () => {
    const wanted = await template();
    const found = await scope.live.get(atVersion(knownKinds[wanted.kind], wanted.apiVersion), wanted.metadata);
    if (!found) return;
    if (deployment && stackOf(found) !== stackIdentity())
      await enforce(clashProblem(scope.live, await deployment, stackIdentity()));
    await markTakenUp(scope.live, wanted);
  };
  return scope.hook(`take-up-${as}`, takeUp, { inPreview: false });
}

export function deploymentHooks(
  scope: Scope,
  pool: Pool,
  deployment: Promise<Manifest>,
  { mayTakeOver, onCreate }: { mayTakeOver: boolean; onCreate: () => void },
): pulumi.ResourceHookBinding {
  const clamp = scope.hook(
    "bounds",
    async () => {
      if (!(await resumePool(scope, pool))) return;
      const change = await clampReplicas(scope.live, await deployment, pool.settings);
      if (change)
        scope.inform(`Pool ${titleOf(pool)} is scaled from ${change.from} to ${change.to}, to fit its bounds.`);
    },
    { inPreview: false },
  );
  const admit = scope.hook("admit", async () => {
    onCreate();
    const wanted = await deployment;
    await enforce(
      mayTakeOver ? unseenRollProblem(scope.live, wanted) : clashProblem(scope.live, wanted, stackIdentity()),
    );
  });
  const sleep = scope.hook("hibernation", ({ oldInputs }) => beforePoolUpdate(scope, pool, oldInputs), {
    inPreview: false,
  });
  return { beforeCreate: [admit], beforeUpdate: [sleep], afterUpdate: [clamp] };
}
