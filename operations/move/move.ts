/** Brings each tenant's state to the stack that the files assign it to. After a kill, a new run finds what is left. */
import { tenantId } from "../../components/base/kubernetes/names";
import { canonicalJson } from "../../components/base/values/canonical";
import { ifReadable, unreadable } from "../../components/live/errors";
import { holderOf, markHolder } from "../../components/live/holder";
import { Intents, openIntentMessage } from "../../components/live/intents";
import { idOf } from "../../components/model/fleet/part";
import { Refused } from "../change/draft";
import { stashesIn } from "../change/stack";
import { groupBy, some } from "../common/lists";
import type { OnProgress } from "../common/progress";
import { pulumi } from "../pulumi/commands";
import { Interrupted } from "../pulumi/engine";
import { resourceName } from "../pulumi/events";
import { despiteStaleLocks } from "../pulumi/locks";
import { exportState, type SavedResource } from "../pulumi/state";
import { shortName } from "../pulumi/target";
import { createShard, qualified } from "../shards/backend";
import type { Layout } from "../shards/layout";
import { defaultParallel, inParallel } from "../shards/parallel";
import { Receipts } from "../shards/receipts";

/** What one stack's state has of a tenant. */
export interface Copy {
  readonly tenant: string;
  readonly stack: string;
  readonly urn: string;
  /** False for what a refused update leaves behind, which has no object of the tenant and no secret in use. */
  readonly real: boolean;
}

export interface Survey {
  readonly moves: readonly (Copy & { readonly to: string })[];
  /** Copies to forget, each with the stack whose copy stays, if any does. */
  readonly drops: readonly (Copy & { readonly keptIn?: string })[];
}

export function copiesIn(stack: string, resources: readonly SavedResource[]): Copy[] {
  const stashes = stashesIn(resources);
  return resources
    .filter(({ type }) => type === "talos-fleet:index:TenantCluster")
    .map(({ urn }) => {
      const tenant = resourceName(urn);
      return { tenant, stack, urn, real: stashes.has(`${tenant}/facts`) };
    });
}

/** A tenant that has left the files is for `up` to delete. */
export function sortCopies(copies: readonly Copy[], assignment: Layout["assignment"]): Survey {
  const surveys = [...groupBy(copies, ({ tenant }) => tenant)].flatMap(([tenant, all]) => {
    const to = assignment[tenant];
    if (!to || all.every(({ stack }) => stack === to)) return [];
    const real = all.filter((copy) => copy.real);
    const kept = real.find(({ stack }) => stack === to) ?? real[0];
    const drops = all.filter((copy) => copy !== kept).map((copy) => ({ ...copy, keptIn: kept?.stack }));
    return [{ moves: kept && kept.stack !== to ? [{ ...kept, to }] : [], drops }];
  });
  return { moves: surveys.flatMap(({ moves }) => moves), drops: surveys.flatMap(({ drops }) => drops) };
}

/** The names of the tenant's secrets and other saved values that would be lost with the first state. It never returns a value. */
export function lostWith(tenant: string, dropped: readonly SavedResource[], kept: readonly SavedResource[]): string[] {
  const staying = stashesIn(kept);
  return [...stashesIn(dropped)]
    .filter(([name]) => name.startsWith(`${tenant}/`) && !/\/(facts|deletion-protection)$/.test(name))
    .filter(([name, value]) => canonicalJson([value]) !== canonicalJson([staying.get(name)]))
    .map(([name]) => name);
}

async function refuseLosses({ target }: Layout, drops: Survey["drops"]): Promise<void> {
  const read = async (stack: string) =>
    (await exportState(target, qualified(target, stack), { showSecrets: true })).resources;
  for (const { tenant, stack, keptIn } of drops.filter(({ real }) => real)) {
    const lost = lostWith(tenant, await read(stack), await read(keptIn!));
    if (lost.length === 0) continue;
    throw new Refused([
      `Both ${stack} and ${keptIn} hold ${tenant}, and they differ in ${some(lost)}. Assign it to the stack that last ` +
        "applied it and run this again, or remove the stale copy with `pulumi state delete`.",
    ]);
  }
}

/** Reads only. With no tenants named, it looks at all. */
export async function surveyMoves(layout: Layout, named: readonly string[]): Promise<Survey> {
  const { target, members, assignment } = layout;
  // A catch-up needs each tenant's state where the killed update found it.
  const open = await ifReadable(new Intents(target.live, target.project).list(shortName(target.stack)));
  if (open !== unreadable && open?.length) throw new Refused(open.map(openIntentMessage));
  const receipts = await Receipts.read(layout, []);
  const read = async (stacks: readonly string[]) => {
    const copies = async (stack: string) =>
      copiesIn(stack, (await exportState(target, qualified(target, stack))).resources);
    const all = (await inParallel(stacks, defaultParallel, copies)).flat();
    return all.filter(({ tenant }) => named.length === 0 || named.includes(tenant));
  };
  const existing = members.filter(({ state }) => state);
  const doubtful = existing.filter((member) => !receipts.holdsItsOwn(member)).map(({ stack }) => stack);
  const found = await read(doubtful);
  const homes = new Set(found.map(({ tenant }) => assignment[tenant]));
  const others = existing.map(({ stack }) => stack).filter((stack) => homes.has(stack) && !doubtful.includes(stack));
  const survey = sortCopies([...found, ...(await read(others))], assignment);
  await refuseLosses(layout, survey.drops);
  return survey;
}

/** Notes on each Cluster which stack holds it. This comes last: while the old stack is named, the new one refuses to create the tenant. */
async function markHolders({ target, fleet, assignment }: Layout, named: readonly string[]): Promise<void> {
  const clusters = await target.live.list(fleet.platform.clusterApi.kinds.Cluster);
  const live = new Map(clusters.map((found) => [tenantId({ namespace: "", ...found.metadata }), found]));
  for (const entry of fleet.tenants.filter((each) => named.length === 0 || named.includes(idOf(each)))) {
    const holder = holderOf(live.get(idOf(entry)), target.project, shortName(target.stack));
    if (!holder || holder === assignment[idOf(entry)]) continue;
    await markHolder(target.live, entry.tenant.controlPlane.cluster, entry.tenant.shard);
  }
}

/** `pulumi state move` writes the new stack before the old, so a kill leaves two copies and never none. */
export async function carryOut(
  layout: Layout,
  { moves, drops }: Survey,
  named: readonly string[],
  onProgress?: OnProgress,
): Promise<void> {
  const { target, members } = layout;
  const edit = (stacks: string[], ...args: string[]) => {
    if (target.control?.signal?.aborted) throw new Interrupted("It was interrupted. Run it again to move the rest.");
    return despiteStaleLocks(target.projectDir, stacks, () => pulumi(target.projectDir, "state", ...args, "--yes"));
  };

  for (const { tenant, stack, urn } of drops) {
    onProgress?.(`Forgetting the spare copy of ${tenant} in ${stack}.`);
    const name = qualified(target, stack);
    await edit([name], "delete", `--stack=${name}`, "--target-dependents", "--force", urn);
  }
  for (const { stack } of members.filter(({ stack, state }) => !state && moves.some(({ to }) => to === stack))) {
    await createShard(target, stack);
  }
  const batches = [...groupBy(moves, ({ stack, to }) => `${stack} ${to}`).values()];
  for (const [index, batch] of batches.entries()) {
    const [{ stack, to }] = batch;
    onProgress?.(
      `[${index + 1}/${batches.length}] Moving ${some(batch.map(({ tenant }) => tenant))} from ${stack} to ${to}.`,
    );
    const [source, dest] = [qualified(target, stack), qualified(target, to)];
    await edit([source, dest], "move", `--source=${source}`, `--dest=${dest}`, ...batch.map(({ urn }) => urn));
  }
  await markHolders(layout, named);
}
