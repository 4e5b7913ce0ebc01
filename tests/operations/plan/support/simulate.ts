/** Stands in for the engine where a test needs hundreds of plans. tests/e2e/plan.test.ts runs the real one. */
import { isDeepStrictEqual } from "node:util";
import { isError, Report } from "../../../../components/base/checks/problems";
import { renderFleet } from "../../../../components/model/fleet/render";
import { resolvePool, stampFor } from "../../../../components/model/pool/resolve";
import { digestSteps, planId } from "../../../../operations/plan/approval";
import { changesOf } from "../../../../operations/plan/changes";
import { totalsOf } from "../../../../operations/plan/model";
import { check } from "../../../support/fleets";
import { baseFleet, edited } from "./edits";

/** What a stack holds after an `up` of this fleet, with the stamps that it had. Or the `errors` that refuse it. */
export function deploy(data, { stamps: earlier = new Map() } = {}) {
  const { fleet, problems } = check(data);
  if (!fleet) return { errors: problems.filter(isError) };
  const report = new Report();
  const stamps = new Map();
  const restamp = (pool) => {
    const key = [pool.cluster.namespace, pool.cluster.name, pool.name, pool.settings.defaultsGeneration].join("/");
    stamps.set(key, earlier.get(key) ?? stampFor(pool, report));
    return resolvePool(pool, pool.settings.stamp ?? stamps.get(key), report);
  };
  const tenants = fleet.tenants.map(({ tenant }) => ({ tenant: { ...tenant, pools: tenant.pools.map(restamp) } }));
  const errors = report.findings.filter(isError);
  return errors.length > 0 ? { errors } : { fleet, stamps, objects: renderFleet({ ...fleet, tenants }) };
}

/** An object keeps its resource when its API version changes, as it does under an alias. */
export function stepsBetween(before, after) {
  const byAddress = (objects) =>
    new Map(objects.map((o) => [`${o.kind}::${o.metadata.namespace}/${o.metadata.name}`, o]));
  const [old, next] = [byAddress(before), byAddress(after)];
  return [...new Set([...old.keys(), ...next.keys()])].map((address) => {
    const [was, is] = [old.get(address), next.get(address)];
    const { apiVersion, kind } = is ?? was;
    return {
      op: !was ? "create" : !is ? "delete" : isDeepStrictEqual(was, is) ? "same" : "update",
      urn: `urn:pulumi:test::talos-fleet::${address}`,
      type: `kubernetes:${apiVersion}:${kind}`,
      parent: "",
      before: was && { inputs: was, protect: false },
      after: is && { inputs: is, protect: false },
      paths: was && is ? Object.keys(is).filter((key) => !isDeepStrictEqual(was[key], is[key])) : [],
    };
  });
}

/** A cluster on which each of these MachineDeployments has settled with so many workers. */
export function liveWith(objects, replicas = 2) {
  const deployments = objects.filter(({ kind }) => kind === "MachineDeployment");
  const id = ({ metadata }) => `${metadata.namespace}/${metadata.name}`;
  const pool = (deployment) => ({
    deployment: { ...deployment, spec: { ...deployment.spec, replicas } },
    machines: Array.from({ length: replicas }, (_, i) => ({
      name: `${deployment.metadata.name}-${i}`,
      set: deployment,
    })),
  });
  return {
    pools: new Map(deployments.map((deployment) => [id(deployment), pool(deployment)])),
    clusters: new Set(objects.filter(({ kind }) => kind === "Cluster").map(id)),
    unread: new Map(),
  };
}

export function planOf(steps, live, rendered = []) {
  const changes = changesOf(steps, live);
  const digests = digestSteps(steps, rendered);
  const id = planId("test", digests, changes);
  return { stack: "test", id, totals: totalsOf(changes), problems: [], ...changes, steps: digests };
}

/** Takes two lists of objects. */
export const planBetween = (before, after, live = liveWith(before)) => planOf(stepsBetween(before, after), live, after);

/** The plan of an edit to a fleet that is deployed. Both `values` and `given` are as `edited` takes them. */
export function planOfEdit(values, { fleet = baseFleet(), given = {}, replicas = 2 } = {}) {
  const current = edited(fleet, given);
  const before = deploy(current);
  return planBetween(
    before.objects,
    deploy(edited(current, values), before).objects,
    liveWith(before.objects, replicas),
  );
}

export const unreadable = { pools: new Map(), clusters: new Set(), unread: new Map([["tenant-acme", "No answer."]]) };
