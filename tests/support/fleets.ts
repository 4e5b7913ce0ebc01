import assert from "node:assert/strict";
import { toYaml } from "../../components/base/kubernetes/manifest";
import { parseFleet } from "../../components/model/fleet/load";
import { renderFleet } from "../../components/model/fleet/render";

export const schematicID = "ce4c980550dd2ab1b17bbf2b08801c7eb59418eafe8f279833297925d67c7515";
export const otherSchematicID = "376567988ad370138ad8b2698212367b8edcb69b5fd68c80be1f2ec7d603b4ba";

export const platform = {
  dataStore: "tenant-root",
  host: "lab.example.test",
  ingressClass: "tenant-root",
  monitoringNamespace: "tenant-root",
};

export const golden = (version = "v1.13.6", more = {}) => ({ schematicID, version, ...more });
export const goldenNamed = (version = "v1.13.6") => `talos-worker-${schematicID}-${version}`;

/** A fleet with the one tenant tenant-acme/acme. `rest` holds `catalog` and additions to `platform`. */
export function fleetOf(tenant = {}, { platform: more = {}, ...rest } = {}) {
  return {
    platform: { ...platform, ...more },
    ...rest,
    tenants: [{ name: "acme", namespace: "tenant-acme", ...tenant }],
  };
}

/** The same, with the one pool `md0`. */
export const poolFleet = (pool = {}, rest = {}, tenant = {}) => fleetOf({ ...tenant, nodeGroups: { md0: pool } }, rest);

/** Takes a fleet as data or as text. */
export const check = (fleet) =>
  parseFleet([{ name: "fleet.yaml", text: typeof fleet === "string" ? fleet : toYaml(fleet) }]);

export function resolved(fleet) {
  const loaded = check(fleet);
  assert.ok(loaded.fleet, JSON.stringify(loaded.problems, null, 1));
  return loaded.fleet;
}

export const render = (fleet) => renderFleet(resolved(fleet));

/** The one object of a kind, or of a kind and name. */
export function only(objects, kind, name?) {
  const found = objects.filter((object) => object.kind === kind && (!name || object.metadata.name === name));
  assert.equal(found.length, 1, `objects of kind ${kind} ${name ?? ""}`);
  return found[0];
}

/** Asserts that the fleet has exactly one error, at this path and with a message like this. */
export function refuses(fleet, path, message) {
  const errors = check(fleet).problems.filter((problem) => problem.severity === "error");
  assert.deepEqual(
    errors.map((error) => error.path),
    [path],
    JSON.stringify(errors, null, 1),
  );
  assert.match(errors[0].message, message);
  return errors[0];
}
