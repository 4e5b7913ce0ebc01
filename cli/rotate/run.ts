import type { Cluster } from "../../components/cluster/resolve";
import type { TokenGenerations } from "../../components/cluster/schema";
import { ifReadable, poll, unreadable } from "../../components/live/cluster";
import type { ClusterRef } from "../../components/values/manifest";
import { tenantId } from "../../components/values/names";
import { say } from "../change/command";
import { Draft, Refused } from "../change/draft";
import { apply, preview, readStashes } from "../change/stack";
import { CannotRun } from "../outcome";
import { resourceName } from "../plan/events";
import type { StackTarget } from "../target";
import { effectsOf, type RotationReport } from "./effects";
import { readWorkers, stragglers, undelivered } from "./progress";
import { introduction, nextRotation, parseRotation, type Rotation, underWayKey } from "./rotation";

/** Reads only. */
export async function prepareRotation(
  target: StackTarget,
  draft: Draft,
  ref: ClusterRef,
  wanted: Omit<Rotation, "generation">,
): Promise<{ cluster: Cluster; report: RotationReport }> {
  const id = tenantId(ref);
  const tenant = draft.tenant(ref);
  if (!tenant) throw new CannotRun(`The fleet ${target.fleetPath} has no tenant ${id}.`);
  const { cluster } = tenant.controlPlane;
  const found = await target.live.get(cluster.platform.clusterApi.kinds.Cluster, cluster);
  if (!found) throw new Refused([`${id} does not run yet, so it has no tokens. Run talos-fleet up first.`]);
  if (!(await readStashes(target)).has(`${id}/cluster-id`)) {
    throw new Refused([`Stack ${target.stack} does not know ${id}. Run talos-fleet adopt ${id} first.`]);
  }

  const next = nextRotation(
    wanted,
    cluster.tokens,
    parseRotation(found.metadata.annotations?.[underWayKey(wanted.token)]),
  );
  // Shows now, before anything has begun, whether the file can take the edit.
  draft.set(ref, ["tokens"], introduction(next.rotation));
  draft.tenant(ref);
  const steps = next.resumed ? [] : await preview(target, { tenants: [ref] });
  const pending = [...new Set(steps.map(({ urn }) => resourceName(urn)))].filter((name) => name.startsWith(id));
  if (pending.length > 0 && !wanted.revokeNow) {
    throw new Refused([`${id} has changes that are not applied: ${pending.join(", ")}. Apply or undo them first.`]);
  }
  return { cluster, report: effectsOf(tenant, next, await readWorkers(target.live, cluster), pending) };
}

/** @param look What is still awaited. */
async function waitFor(seconds: number, look: () => Promise<string[]>): Promise<void> {
  let said = "";
  const done = await poll(seconds, async () => {
    const found = await ifReadable(look());
    const awaited = found === unreadable ? "the management cluster cannot be read" : found.join(", and ");
    if (awaited && awaited !== said) say(`Waiting: ${(said = awaited)}.`);
    return awaited ? undefined : true;
  });
  if (done) return;
  throw new Refused([
    `The rotation is not finished: ${said}. See talos-fleet status, and run this command again to go on.`,
  ]);
}

/** @param seconds The bound on each wait. */
export async function rotate(
  target: StackTarget,
  cluster: Cluster,
  { token, generation, revokeNow }: Rotation,
  seconds: number,
) {
  const { live } = target;
  const rotation = { token, generation, revokeNow };
  const mark = (value: string | null) =>
    live.patch(cluster.platform.clusterApi.kinds.Cluster, cluster, {
      metadata: { annotations: { [underWayKey(token)]: value } },
    });
  const declare = async (tokens: Partial<TokenGenerations>) => {
    // Read anew each time, since a roll leaves people time to edit the files.
    const draft = new Draft(target.fleetPath);
    if (!draft.tenant(cluster))
      throw new Refused([`${tenantId(cluster)} has left the fleet. Put it back, and run again.`]);
    draft.set(cluster, ["tokens"], tokens);
    draft.save();
    say(
      `Applying ${Object.entries(tokens)
        .map(([key, value]) => `tokens.${key}: ${value}`)
        .join(", ")}.`,
    );
    await apply(target, { tenants: [cluster] });
  };

  await mark(JSON.stringify(rotation));
  await declare(introduction(rotation));
  if (!revokeNow) await waitFor(seconds, () => stragglers(live, cluster, token));
  if (token === "bootstrap-token") {
    if (!revokeNow) await declare({ oldestValidBootstrapGeneration: generation });
    await waitFor(seconds, () => undelivered(live, cluster));
  }
  await mark(null);
}
