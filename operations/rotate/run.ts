import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { tenantId } from "../../components/base/kubernetes/names";
import { canonicalJson } from "../../components/base/values/canonical";
import { poll } from "../../components/live/cluster";
import { ifReadable, unreadable } from "../../components/live/errors";
import type { Cluster } from "../../components/model/cluster/cluster";
import type { TokenGenerations } from "../../components/model/cluster/schema";
import { tenantManifests } from "../../components/model/tenant/manifests";
import { Draft, Refused } from "../change/draft";
import { apply, preview, readStashes } from "../change/stack";
import { CannotRun } from "../common/outcome";
import type { OnProgress } from "../common/progress";
import { resourceName } from "../pulumi/events";
import type { StackTarget } from "../pulumi/target";
import { effectsOf, type Effects } from "./effects";
import { readWorkers, stragglers, undelivered } from "./progress";
import { introduction, needsWindow, nextRotation, parseRotation, type Rotation, underWayKey } from "./rotation";

export interface Survey {
  readonly cluster: Cluster;
  readonly effects: Effects;
  /** The fleet as the operator was told of it, with the new token's edit. It is never saved. */
  readonly announced: Draft;
  /** Whether an earlier run has applied the new token. */
  readonly introduced: boolean;
  /** Whether it may begin only in the tenant's maintenance window. */
  readonly disturbs: boolean;
}

/** Works out a rotation by reading alone. */
export async function survey(
  target: StackTarget,
  draft: Draft,
  ref: ClusterRef,
  wanted: Omit<Rotation, "generation">,
): Promise<Survey> {
  const id = tenantId(ref);
  const tenant = draft.tenant(ref);
  if (!tenant) throw new CannotRun(`The fleet ${target.fleetPath} has no tenant ${id}.`);
  const { cluster } = tenant.controlPlane;
  const found = await target.live.get(cluster.platform.clusterApi.kinds.Cluster, cluster);
  if (!found) throw new Refused([`${id} does not run yet, so it has no tokens. Run talos-fleet up first.`]);
  if (cluster.hibernated && wanted.token === "bootstrap-token") {
    throw new Refused([`${id} is hibernated, so no token can be sent into it or revoked there. Wake it first.`]);
  }
  const stashes = await readStashes(target, [ref]);
  if (!stashes.has(`${id}/cluster-id`)) {
    throw new Refused([`Stack ${target.stack} does not know ${id}. Run talos-fleet adopt ${id} first.`]);
  }

  const next = nextRotation(
    wanted,
    cluster.tokens,
    parseRotation(found.metadata.annotations?.[underWayKey(wanted.token)]),
  );
  // The edit is tried in memory now, so that a file which cannot take it fails before anything has changed.
  draft.set(ref, ["tokens"], introduction(next.rotation));
  draft.tenant(ref);
  // If the files lack an earlier run's edit, a preview would fail, since a token's generation may not go back.
  const behind = next.resumed && draft.changes.length > 0;
  const steps = behind ? [] : await preview(target, { tenants: [ref] });
  const pending = [...new Set(steps.map(({ urn }) => resourceName(urn)))].filter((name) => name.startsWith(id));
  if (pending.length > 0 && !wanted.revokeNow && !next.resumed) {
    throw new Refused([`${id} has changes that are not applied: ${pending.join(", ")}. Apply or undo them first.`]);
  }
  const effects = effectsOf(tenant, next, await readWorkers(target.live, cluster), pending);
  const introduced = next.resumed && !behind && pending.length === 0;
  const disturbs = !cluster.hibernated && needsWindow(next.rotation, id, stashes);
  return { cluster, effects, announced: draft, introduced, disturbs };
}

/** @param look Returns what has yet to happen, and an empty list once the wait is over. */
async function waitFor(seconds: number, look: () => Promise<string[]>, onProgress?: OnProgress): Promise<void> {
  let said = "";
  const done = await poll(seconds, async () => {
    const found = await ifReadable(look());
    const awaited = found === unreadable ? "the management cluster cannot be read" : found.join(", and ");
    if (!awaited) return true;
    if (awaited !== said) onProgress?.(`Waiting: ${awaited}.`);
    said = awaited;
    return undefined;
  });
  if (done) return;
  throw new Refused([
    `The rotation is not finished: ${said}. See talos-fleet status, and run this command again to go on.`,
  ]);
}

/** Edits the fleet and applies the tenant, unless that would apply something which nobody was told of. */
async function declare(
  target: StackTarget,
  { cluster, announced }: Survey,
  tokens: Partial<TokenGenerations>,
  onProgress?: OnProgress,
) {
  // Read anew each time, since a roll leaves people time to edit the files or to switch branches.
  const draft = new Draft(target.fleetPath);
  const id = tenantId(cluster);
  if (!draft.tenant(cluster)) throw new Refused([`${id} has left the fleet. Put it back, and run again.`]);
  const [now, before] = [draft, announced].map((fleet) => {
    fleet.set(cluster, ["tokens"], tokens);
    return canonicalJson(tenantManifests(fleet.tenant(cluster)!));
  });
  if (now !== before) {
    throw new Refused([`${id} was edited during the rotation. Run this command again to see the edit and to go on.`]);
  }
  draft.save();
  const edits = Object.entries(tokens).map(([key, value]) => `tokens.${key}: ${value}`);
  onProgress?.(`Applying ${edits.join(", ")}.`);
  await apply(target, { tenants: [cluster] });
}

/** @param seconds The bound on each wait. */
export async function carryOut(
  target: StackTarget,
  found: Survey,
  seconds: number,
  onProgress?: OnProgress,
): Promise<void> {
  const { live } = target;
  const { cluster, effects, introduced } = found;
  const { token, generation, revokeNow } = effects;
  const mark = (value: string | null) =>
    live.patch(cluster.platform.clusterApi.kinds.Cluster, cluster, {
      metadata: { annotations: { [underWayKey(token)]: value } },
    });

  await mark(JSON.stringify({ token, generation, revokeNow }));
  if (!introduced) await declare(target, found, introduction(effects), onProgress);
  if (!revokeNow) await waitFor(seconds, () => stragglers(live, cluster, token), onProgress);
  if (token === "bootstrap-token") {
    if (!revokeNow) await declare(target, found, { oldestValidBootstrapGeneration: generation }, onProgress);
    await waitFor(seconds, () => undelivered(live, cluster), onProgress);
  }
  await mark(null);
}
