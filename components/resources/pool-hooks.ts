/** What a pool checks and does on the live cluster around its own resources. */
import * as pulumi from "@pulumi/pulumi";
import { awaitImport, liveCloneProblem, readImportState } from "../live/golden-health";
import { ifReadable, unreadable } from "../live/errors";
import { clampReplicas, clashProblem } from "../live/pool";
import type { Pool } from "../model/pool/resolve";
import { unseenRollProblem } from "../live/takeover";
import { seconds } from "../base/values/duration";
import type { Manifest } from "../base/kubernetes/manifest";
import { tenantId } from "../base/kubernetes/names";
import { enforce } from "../runtime/checks";
import { type Scope, stackIdentity } from "../runtime/scope";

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

export function deploymentHooks(
  scope: Scope,
  pool: Pool,
  deployment: Promise<Manifest>,
  mayTakeOver: boolean,
): pulumi.ResourceHookBinding {
  const clamp = scope.hook(
    "bounds",
    async () => {
      const change = await clampReplicas(scope.live, await deployment, pool.settings);
      if (change)
        scope.inform(`Pool ${titleOf(pool)} is scaled from ${change.from} to ${change.to}, to fit its bounds.`);
    },
    { inPreview: false },
  );
  const admit = scope.hook("admit", async () => {
    const wanted = await deployment;
    await enforce(
      mayTakeOver ? unseenRollProblem(scope.live, wanted) : clashProblem(scope.live, wanted, stackIdentity()),
    );
  });
  return { beforeCreate: [admit], afterUpdate: [clamp] };
}
