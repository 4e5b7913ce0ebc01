/** Works out an adoption by reading alone: the edits to the fleet, and what to tell the operator. */
import { formatPath } from "../../components/base/checks/problems";
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { tenantId } from "../../components/base/kubernetes/names";
import { type Data, deepMerge, withoutUndefined } from "../../components/base/values/data";
import type { LiveCluster } from "../../components/live/cluster";
import { readJoinInputs } from "../../components/live/identity";
import { stackOf, titleOf } from "../../components/live/objects";
import { joinPlaceholders } from "../../components/model/identity/join";
import { tokenPlaceholders } from "../../components/model/identity/tokens";
import { stampSchema } from "../../components/model/platform/stamp";
import type { Pool } from "../../components/model/pool/resolve";
import { type Draft, Refused } from "../change/draft";
import { counted } from "../common/outcome";
import { differences } from "./differences";
import { boundUsers, tenantEntry } from "./entry";
import { type GoldenHandover, settleCatalog } from "./goldens";
import { pinIngress } from "./ingress";
import { reinstallProblems, sortLeftovers } from "./leftovers";
import { Notes, overwriteRemedy } from "./notes";
import { obstacle } from "./obstacles";
import { pinTenant } from "./pin";
import { settlePlatform } from "./platform";
import { isSuspended, type Release, wantedValues } from "./release";
import { readRunning, type Running } from "./running";

export interface Adoption {
  readonly running: Running;
  /** `helm` is Cozystack's, `cluster` runs but no release or state knows it, and `stack` is in this stack already. */
  readonly from: "helm" | "cluster" | "stack";
  /** False only if the stack has applied the whole tenant and its release is gone. */
  readonly needsUp: boolean;
  readonly notes: Notes;
}

export interface Survey extends GoldenHandover {
  readonly adoptions: readonly Adoption[];
  readonly catalogNotes: Notes;
}

export interface Surroundings {
  readonly live: LiveCluster;
  readonly draft: Draft;
  readonly stashes: ReadonlyMap<string, unknown>;
  /** This stack, as the owner annotation names it. */
  readonly owner: string;
  readonly takeGoldens: boolean;
}

/** The values that Helm last applied. Where it has kept no record, those of the HelmRelease. */
async function appliedValues(live: LiveCluster, release: Release, notes: Notes): Promise<Data> {
  const wanted = await wantedValues(live, release);
  const newest = release.history.at(-1);
  if (!newest) return wanted;
  const waiting = differences(newest.values, deepMerge(newest.values, wanted));
  if (waiting.length > 0) {
    notes.warning(`The HelmRelease has changes that Helm never applied, at ${waiting.map(formatPath).join(", ")}.`);
  }
  if (newest.status === "failed") {
    notes.changes.push(
      `Revision ${newest.number} of the release failed. Whatever it left unapplied is applied now, except in workers.`,
    );
  }
  return newest.values;
}

/** Notes what it means for the tenant to pass from Helm or another stack to this one. */
function noteHandover({ running, from, notes }: Adoption, owner: string): void {
  const holder = stackOf(running.cluster);
  if (holder && holder !== owner) {
    notes.changes.push(
      `Stack ${holder} applied it last. If that stack still exists, take the tenant out of its state before its files, ` +
        "or it deletes the tenant.",
    );
  }
  if (running.release) {
    notes.changes.push(
      "Cozystack's dashboard and API no longer show or manage the cluster, so its users lose their way to edit it " +
        "and to download its kubeconfig there.",
      "Its HelmRelease and Helm's history are removed without an uninstall, so the pre-delete hook does not run.",
      "Nobody may edit or resume the release until the adoption ends, so tell its users first.",
    );
  }
  const helmRelease = running.release?.helmRelease;
  if (from === "stack" && helmRelease && !isSuspended(helmRelease)) {
    notes.changes.push(`Its release has been resumed since the stack took it. ${overwriteRemedy}`);
  }
  if (from === "helm") {
    notes.changes.push(
      "The autoscaler, cloud controller and CSI controller restart, and the control plane's pods may.",
    );
  }
  if (from === "stack") return;
  notes.changes.push(
    running.tokens
      ? "Its secrets move into the stack's state as they are."
      : "It has no Talos secrets yet, and gets new ones.",
  );
}

async function settle({ live, draft, stashes }: Surroundings, { running, needsUp, notes }: Adoption, values?: Data) {
  if (needsUp) {
    const { cluster } = draft.tenant(running)!.controlPlane;
    const identity = {
      tokens: { ...tokenPlaceholders, ...withoutUndefined(running.tokens ?? {}) },
      join: { ...joinPlaceholders, ...withoutUndefined(await readJoinInputs(live, cluster)) },
    };
    const oidcUsers = boundUsers([
      ...(running.release?.history ?? []).map((revision) => revision.values),
      values ?? {},
    ]);
    if (oidcUsers.length > 0) {
      notes.changes.push(
        `Cozystack's OIDC bindings of ${counted(oidcUsers.length, "user")} are emptied, and oidc.users alone grants access.`,
      );
    }
    const stampOf = ({ name, settings }: Pool) =>
      stampSchema.safeParse(stashes.get(`${tenantId(running)}/${name}/defaults-${settings.defaultsGeneration}`)).data;
    pinTenant(draft, running, { identity, oidcUsers, stampOf }, notes);
    if (running.release) await pinIngress(live, draft, running, notes);
  }
  const { taken, obsolete, kept } = await sortLeftovers(live, draft.tenant(running)!);
  const reinstalls = taken.flatMap(({ object, wanted }) => (wanted ? reinstallProblems(object, wanted) : []));
  for (const problem of reinstalls) notes.error(problem);
  if (obsolete.length > 0)
    notes.changes.push(`These are of no more use, and are deleted: ${obsolete.map(titleOf).join(", ")}.`);
  const templates = running.pools.map(({ templateNames }) => templateNames.machine);
  for (const { object, why } of kept.filter((left) => !templates.includes(left.object.metadata.name))) {
    notes.warning(`${titleOf(object)} is left as it is: ${why}.`);
  }
}

async function look({ live, draft, stashes, owner }: Surroundings, tenant: ClusterRef): Promise<Adoption> {
  const running = await readRunning(live, draft.fleet.platform, tenant);
  const declared = draft.tenant(tenant);
  const has = (stash: string) => declared !== undefined && stashes.has(`${tenantId(tenant)}/${stash}`);
  const from = has("cluster-id") ? "stack" : running.release ? "helm" : "cluster";
  const unfinished = declared?.controlPlane.settings.adopted !== undefined && !has("deletion-protection");
  // While the release exists Helm may have run again, so the fleet is checked against the cluster once more.
  const needsUp = from !== "stack" || unfinished || running.release !== undefined;
  const adoption = { running, from, needsUp, notes: new Notes() } as const;
  const problem = obstacle(running, declared !== undefined);
  if (problem) adoption.notes.error(problem);
  noteHandover(adoption, owner);
  return adoption;
}

function stopAtProblems(adoptions: readonly Adoption[], shared: readonly string[] = []): void {
  const problems = adoptions.flatMap(({ running, notes }) =>
    notes.messages("error").map((text) => `${tenantId(running)}: ${text}`),
  );
  if (problems.length + shared.length > 0) throw new Refused([...problems, ...shared]);
}

/** @throws Refused with every reason why one of the tenants cannot be adopted. */
export async function survey(around: Surroundings, tenants: readonly ClusterRef[]): Promise<Survey> {
  const { live, draft } = around;
  const adoptions = await Promise.all(tenants.map((tenant) => look(around, tenant)));
  stopAtProblems(adoptions);

  const values = new Map<Adoption, Data>();
  for (const adoption of adoptions) {
    const { running, needsUp, notes } = adoption;
    if (!running.release || !needsUp) continue;
    values.set(adoption, await appliedValues(live, running.release, notes));
    await settlePlatform(live, draft, running, values.get(adoption)!, notes);
  }
  const catalogNotes = new Notes();
  const all = adoptions.map(({ running }) => running);
  const goldens = await settleCatalog(
    live,
    draft,
    all,
    { owner: around.owner, take: around.takeGoldens },
    catalogNotes,
  );
  stopAtProblems(adoptions, catalogNotes.messages("error"));

  const { platform } = draft.fleet;
  for (const [{ running, notes }, applied] of [...values].filter(([{ running }]) => !draft.tenant(running))) {
    draft.addTenant(running, tenantEntry(applied, running, platform, notes));
  }
  for (const adoption of adoptions) await settle(around, adoption, values.get(adoption));
  stopAtProblems(adoptions);
  return { adoptions, catalogNotes, ...goldens };
}
