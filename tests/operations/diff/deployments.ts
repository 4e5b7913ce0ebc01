/**
 * Packs the rows of the table of what replaces workers into a few one-tenant fleets, so that the engine can preview them
 * all in a few runs. An edit of one pool gets a pool of its own. Other edits share a fleet only if each still shows there.
 */
import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import { templateNames } from "../../../components/model/pool/templates";
import { poolsOf } from "../../../operations/plan/model";
import { check, resolved } from "../../support/fleets";
import { baseFleet, edited, expand } from "../plan/support/edits";
import { proxmox, rows } from "../plan/support/inputs";
import { diffOf, errorsOf } from "./support";

const baseFingerprint = templateNames(resolved(baseFleet()).tenants[0].tenant.pools[0]).fingerprint;
const asJson = (value) => JSON.parse(JSON.stringify(value));

/** An edit as a fleet's files can show it. What a row changes `since` the stamp is part of the same edit. */
function editOf({ keys, effect, note, value, given, since, along }, index) {
  const key = expand(keys).at(-1);
  // A profile also has other defaults for goldens, whose refusal would end the preview before the tenant's.
  const values = { ...since, ...along, [key]: value, ...(key === "platform.profile" && { "catalog.managed": false }) };
  const pool = key.startsWith("pool.") ? `p${index}` : "md0";
  return { title: `${keys}${note && ` (${note})`}`, effect, given, values, pool };
}

/** Tenants and pools start with no workers, and there is room for many pools in the range of pods. */
function oldFleet({ name, substrate, edits }) {
  const pools = [...new Set(edits.map(({ pool }) => pool))];
  const nodeGroups = Object.fromEntries(pools.map((pool) => [pool, { maxReplicas: 1 }]));
  let fleet = edited(baseFleet([{ name, namespace: name, version: "v1.34", nodeGroups }]), {
    "catalog.namespace": name,
  });
  for (const pool of substrate === "proxmox" ? pools : []) fleet = edited(fleet, proxmox, { pool });
  for (const { given, pool } of edits) fleet = edited(fleet, given, { pool });
  return fleet;
}

/** The rows are written for one tenant's namespace and one pool's templates. */
function relocated(fleet, name, fingerprints = {}) {
  const copy = JSON.parse(JSON.stringify(fleet).replaceAll('"tenant-acme"', `"${name}"`));
  for (const [pool, { templateNames: names }] of Object.entries(copy.tenants[0].nodeGroups)) {
    if (!names) continue;
    const fingerprint = names.fingerprint === baseFingerprint ? fingerprints[pool] : names.fingerprint;
    Object.assign(names, { machine: `${pool}-${names.machine}`, config: `${pool}-${names.config}` });
    names.fingerprint = fingerprint ?? baseFingerprint;
  }
  return copy;
}

const withEdits = (fleet, edits) => edits.reduce((data, { values, pool }) => edited(data, values, { pool }), fleet);

/** The fleet as it is deployed, and after some of its edits. */
export function fleetsOf(deployment, edits) {
  const old = oldFleet(deployment);
  const inherits = Object.values(old.tenants[0].nodeGroups).some((pool) => pool.templateNames);
  const pools = inherits ? resolved(relocated(old, deployment.name)).tenants[0].tenant.pools : [];
  const fingerprints = Object.fromEntries(pools.map((pool) => [pool.name, templateNames(pool).fingerprint]));
  return [old, withEdits(old, edits)].map((fleet) => relocated(fleet, deployment.name, fingerprints));
}

/** What an edit leaves in a plan, without the values, which depend on the edits beside it. */
function tracesOf(diff) {
  const ofObjects = (objects) =>
    objects.flatMap(({ action, kind, fields }) => [`${kind} ${action}`, ...fields.map((field) => `${kind} ${field}`)]);
  const fields = (changes) => changes.map(({ field }) => field);
  const refusals = errorsOf(diff).flatMap(({ rule, message }) =>
    rule === "golden-edit" ? message.match(/its [\w ]+ would/g) : (message.match(/^[\w.]+(?=: )/gm) ?? []),
  );
  if (refusals.length > 0) return refusals;
  if (diff.totals.pools.rolled > 0) return poolsOf(diff).flatMap(({ causes }) => fields(causes));
  return [
    ...diff.tenants.flatMap(({ settings, objects, secrets }) => [
      ...fields(settings),
      ...ofObjects([...objects, ...secrets]),
    ]),
    ...poolsOf(diff).flatMap(({ settings, objects }) => [...fields(settings), ...ofObjects(objects)]),
    ...diff.goldens.map(({ action }) => `golden ${action}`),
  ];
}

/** The preview that an edit goes into. A refused golden, a move and a deletion each end one early. */
function roundOf({ problems, tenants }) {
  const ending = problems.find(({ rule }) => ["golden-edit", "move"].includes(rule));
  if (ending) return ending.rule;
  if (tenants.some(({ action }) => action === "deleted")) return "deletion";
  return errorsOf({ problems })[0] ? "refused" : "accepted";
}

const inRound = ({ edits }, round) => edits.filter((edit) => edit.round === round);

/** Whether each edit finds what it needs, changes something and is not overwritten. */
function fitsAsData(deployment, round) {
  const [old, edits] = [asJson(oldFleet(deployment)), inRound(deployment, round)];
  const next = asJson(withEdits(old, edits));
  const holds = (fleet, values, pool) => isDeepStrictEqual(asJson(edited(fleet, values, { pool })), fleet);
  const shared = ({ given, pool }) =>
    Object.entries(given).filter(([key]) => pool !== "md0" && !key.startsWith("pool."));
  // A golden that an edit adds must not be there already, or its pool would have been stamped with it.
  const added = edits.flatMap(({ values, pool }) => shared({ given: values, pool }));
  if (added.some(([key, value]) => holds(old, { [key]: value }, "md0"))) return false;
  if (!holds(next, Object.fromEntries(edits.flatMap(shared)), "md0")) return false;
  return edits.every(
    ({ given, values, pool }) => holds(old, given, pool) && holds(next, values, pool) && !holds(old, values, pool),
  );
}

function eachShows(deployment, round) {
  const edits = inRound(deployment, round);
  const [old, next] = fleetsOf(deployment, edits);
  if (!check(old).fleet) return false;
  const diff = diffOf(old, next);
  const rolls = edits.some(({ effect }) => effect === "**Yes**");
  if (!diff.compared.complete || roundOf(diff) !== round) return false;
  if (round === "accepted" && rolls !== diff.totals.pools.rolled > 0) return false;
  const traces = tracesOf(diff);
  const mustStandOut = edits.length > 1 && (rolls || round !== "accepted");
  const standsOut = (edit) =>
    edit.traces.some((trace) => edits.every((other) => other === edit || !other.traces.includes(trace)));
  return edits.every(
    (edit) => edit.traces.every((trace) => traces.includes(trace)) && (!mustStandOut || standsOut(edit)),
  );
}

function takes(deployment, edit) {
  const isOwnPool = edit.pool !== "md0";
  const beside = inRound(deployment, edit.round);
  if (deployment.substrate !== edit.substrate || deployment.ofPools !== isOwnPool) return false;
  // Where pools share a tenant, an edit of anything but its own pool would reach the others.
  if (isOwnPool && [edit, ...beside].some(reachesOtherPools)) return false;
  if (!isOwnPool && beside.some(({ effect }) => (effect === "**Yes**") !== (edit.effect === "**Yes**"))) return false;
  const tried = { ...deployment, edits: [...deployment.edits, edit] };
  const needsMore = !isDeepStrictEqual(oldFleet(tried), oldFleet(deployment));
  const rounds = needsMore ? [...new Set(tried.edits.map(({ round }) => round))] : [edit.round];
  return rounds.every((round) => fitsAsData(tried, round) && (isOwnPool || eachShows(tried, round)));
}

const reachesOtherPools = ({ values }) => Object.keys(values).some((key) => !/^(pool|catalog\.images\.\d)/.test(key));

/** Each has a `name`, which is its tenant's and its namespace's, and `edits`, each with the `round` that previews it. */
export function packTable() {
  const edits = rows.map(editOf).map((edit) => {
    const substrate = edit.given["tenant.substrate"] ?? "kubevirt";
    const diff = diffOf(...fleetsOf({ name: "alone", substrate, edits: [edit] }, [edit]));
    assert.ok(diff.compared.complete, `${edit.title}: ${JSON.stringify(errorsOf(diff))}`);
    const round = roundOf(diff);
    const lets = ["move", "deletion"].includes(round) && { "tenant.deletionProtection": false };
    return { ...edit, given: { ...edit.given, ...lets }, substrate, round, traces: tracesOf(diff) };
  });
  const deployments = [];
  // The other rounds can then use the tenants that these need anyway.
  for (const edit of edits.sort((a, b) => Number(b.round === "accepted") - Number(a.round === "accepted"))) {
    const home = deployments.find((deployment) => takes(deployment, edit));
    const fresh = { name: `rows-${deployments.length}`, substrate: edit.substrate, ofPools: edit.pool !== "md0" };
    if (home) home.edits.push(edit);
    else deployments.push({ ...fresh, edits: [edit] });
  }
  return deployments;
}
