import assert from "node:assert/strict";
import { templateNames } from "../../../components/model/pool/templates";
import { poolResources, stepsBetween, tenantResources } from "../../../operations/diff/steps";
import { pairTenants } from "../../../operations/diff/pairs";
import { changesOf } from "../../../operations/plan/changes";
import { failOnProblems } from "../../../operations/plan/limits";
import { poolsOf } from "../../../operations/plan/model";
import { check, golden, resolved } from "../../support/fleets";
import { baseFleet, baseTenant, edited, expand } from "../plan/support/edits";
import { rows } from "../plan/support/inputs";
import { diffOf, errorsOf } from "./support";

function diffOfEdit(values, given = {}) {
  const old = edited(baseFleet(), given);
  return diffOf(old, edited(old, values));
}

const topics = ({ compared }) => compared.unknown.map(({ topic }) => topic);
const rules = ({ problems }) =>
  problems.flatMap(({ source, severity, rule }) => (source === "fleet" ? [] : `${severity} ${rule}`));

/** Each tenant rendered by itself, under its own name. */
function unshared(old, next) {
  const pairs = pairTenants(resolved(old), resolved(next));
  const side = (pick) =>
    pairs.flatMap((pair) => [
      ...(pick(pair) ? tenantResources(pick(pair).tenant) : []),
      ...pair.pools.flatMap((pool) => (pick(pool) ? poolResources(pick(pool)) : [])),
    ]);
  const steps = stepsBetween(
    side(({ old }) => old),
    side(({ next }) => next),
  );
  const unread = new Map(pairs.map(({ id }) => [id.split("/")[0], ""]));
  return changesOf(steps, { pools: new Map(), clusters: new Set(), unread }).tenants;
}

describe("a diff of two fleets", () => {
  it("says of each row of the table what the row says, and of a tenant that shares a result what its own gives", function () {
    this.timeout(300_000);
    const tenants = [
      { ...baseTenant(), labels: { team: "a" } },
      { ...baseTenant("globex"), labels: { team: "b" } },
    ];
    const onBoth = (fleet, values) => edited(edited(fleet, values), values, { tenant: 1 });
    for (const { keys, effect, value, given, since, along } of rows) {
      const [key] = expand(keys);
      const editedBy = (apply) => {
        const first = apply(baseFleet(tenants), given);
        return [first, apply(first, { ...since, ...along, [key]: value })];
      };
      // Some values, such as a host, can belong to only one tenant.
      const both = editedBy(onBoth);
      const [old, next] = both.every((fleet) => check(fleet).fleet) ? both : editedBy(edited);
      const diff = diffOf(old, next);
      const isNew = diff.tenants.some(({ action }) => action === "deleted");
      const found = isNew
        ? "**New tenant**"
        : errorsOf(diff)[0]
          ? "Refused"
          : diff.totals.pools.rolled
            ? "**Yes**"
            : "No";
      assert.equal(found, effect === "New pools" ? "No" : effect, `${keys}: ${JSON.stringify(errorsOf(diff))}`);
      assert.deepEqual(JSON.parse(JSON.stringify(diff.tenants)), JSON.parse(JSON.stringify(unshared(old, next))), keys);
    }
  });

  it("rolls only the other tenant when both are given one's namespace for a network", () => {
    const naming = (name) =>
      baseFleet(
        ["acme", "globex"].map((each) => ({ ...baseTenant(each), nodeGroups: { md0: { networks: [{ name }] } } })),
      );
    const { tenants } = diffOf(naming("storage"), naming("tenant-acme/storage"));
    assert.deepEqual(
      tenants.map(({ tenant, pools }) => [tenant, pools[0].causes]),
      [["tenant-globex/globex", [{ field: "networks", from: "storage", to: "tenant-acme/storage" }]]],
    );
  });

  it("finds nothing in another spelling", () => {
    const diff = diffOfEdit({ "pool.diskSize": "20480Mi" });
    assert.deepEqual([diff.steps, diff.tenants, topics(diff)], [[], [], ["deployed"]]);
  });

  it("counts a pool at its maximum, and says so", () => {
    const diff = diffOfEdit({ "pool.diskSize": "30Gi" }, { "pool.maxReplicas": 7, "pool.maxSurge": 2 });
    const [{ vms, extra, causes }] = poolsOf(diff);
    assert.deepEqual([vms, extra.vms, causes], [{ count: 7 }, 2, [{ field: "diskSize", from: "20Gi", to: "30Gi" }]]);
    assert.deepEqual([diff.totals.live, diff.id, topics(diff)], [false, undefined, ["deployed", "workers", "stamps"]]);
  });

  it("lists a tenant's objects outside any namespace, and those whose timeout changes", () => {
    const kinds = (values) => diffOfEdit(values).tenants[0].objects.map(({ kind }) => kind);
    assert.ok(kinds({ "tenant.labels": { owner: "sales" } }).includes("ClusterRoleBinding"));
    assert.deepEqual(kinds({ "platform.timeouts.controlPlane": "7m" }), ["KamajiControlPlane"]);
  });

  it("tells tenants apart that may and may not clone", () => {
    const old = edited(baseFleet([baseTenant(), baseTenant("globex")]), { "catalog.cloneNamespaces": ["tenant-acme"] });
    const { tenants } = diffOf(old, edited(old, { "catalog.namespace": "other" }));
    assert.deepEqual(
      tenants.map(({ tenant }) => tenant),
      ["tenant-acme/acme"],
    );
  });

  it("meets each condition of --fail-on, and only its own", () => {
    const met = (values, given?) =>
      ["roll", "delete", "shrink", "secret", "change"].filter(
        (name) => failOnProblems(diffOfEdit(values, given), [name])[0],
      );
    assert.deepEqual(met({}), []);
    assert.deepEqual(met({ "pool.diskSize": "30Gi" }), ["roll", "change"]);
    assert.deepEqual(met({ "pool.maxReplicas": 2 }), ["shrink", "change"]);
    assert.deepEqual(met({ tenants: [] }), ["delete", "change"]);
    assert.deepEqual(met({ "tenant.tokens.talosGeneration": 2 }), ["roll", "secret", "change"]);
    assert.deepEqual(met({ "tenant.deletionProtection": false }), ["change"]);
  });

  it("keeps a pool on its golden when a newer revision comes, and refuses to drop that golden", () => {
    const revision = golden("v1.13.6", { revision: 2 });
    const added = diffOfEdit({ "catalog.images.4": revision });
    assert.deepEqual([added.tenants, added.goldens.map(({ action }) => action)], [[], ["created"]]);
    const dropped = diffOfEdit({ "catalog.images": [revision] });
    assert.deepEqual(
      [errorsOf(dropped).map(({ rule }) => rule), dropped.compared.complete],
      [["golden-in-catalog"], false],
    );
  });

  it("refuses to delete a tenant that the old fleet protects", () => {
    assert.deepEqual(rules(diffOfEdit({ tenants: [] })), ["error deletion-protection"]);
    assert.deepEqual(rules(diffOfEdit({ tenants: [] }, { "tenant.deletionProtection": false })), []);
  });

  it("refuses to remove a pool if its bounds leave no doubt, and warns if its size decides", () => {
    const removal = (pools, given = {}) =>
      rules(
        diffOfEdit(
          { "tenant.nodeGroups": { ...pools, md0: undefined, added: {} } },
          { "tenant.nodeGroups": pools, ...given },
        ),
      );
    assert.deepEqual(removal({ md0: { minReplicas: 1 } }), ["error pool-removal"]);
    assert.deepEqual(removal({ md0: { minReplicas: 0 } }), ["warning pool-removal"]);
    assert.deepEqual(removal({ md0: { minReplicas: 0, maxReplicas: 0 } }), []);
    const beside = { md0: { minReplicas: 1 }, other: { minReplicas: 1 } };
    assert.deepEqual(removal(beside), []);
    assert.deepEqual(removal(beside, { "platform.protectPools": true }), ["error pool-removal"]);
  });

  it("refuses a class's hazard once, however many tenants it reaches", () => {
    const fleet = (diskSize) => ({
      platform: { dataStore: "main", defaultClass: "base" },
      classes: { base: { nodeGroups: { main: { diskSize } } } },
      tenants: ["a", "b", "c"].map((name) => ({ name, namespace: "t" })),
    });
    const errors = errorsOf(diffOf(fleet("20Gi"), fleet("6Gi")));
    assert.equal(errors.length, 1);
    assert.match(
      errors[0].message,
      /^Pool main of t\/a would not work after this change, nor would 2 more:\n.*classes\.base/,
    );
  });

  it("refuses a hazard that is new or changes, and only warns of one that the old fleet has", () => {
    const small = { "pool.diskSize": "5Gi", "pool.osImage": { factory: {} }, "pool.maxUnavailable": 0 };
    const refused = (values, given?) => errorsOf(diffOfEdit(values, given)).map(({ message }) => message);
    assert.match(
      refused(small).join(),
      /^Pool md0 of tenant-acme\/acme would not work after this change:\n.*\[worker-disk\]\n/,
    );
    assert.equal(refused({ "pool.diskSize": "6Gi" }, small).length, 1);
    assert.match(
      refused({ "tenant.nodeGroups.more": { diskSize: "5Gi" } }).join(),
      /^Pool more .* with what is new in it/,
    );
    assert.match(
      errorsOf(diffOf(baseFleet([]), edited(baseFleet(), small)))[0].message,
      /^Tenant tenant-acme\/acme is new/,
    );
    assert.match(refused({ "pool.maxReplicas": 500 }).join(), /\[pod-range\]/);

    const kept = diffOfEdit({ "pool.diskSize": "5120Mi", "pool.logSerialConsole": true }, small);
    assert.deepEqual(
      kept.problems.map(({ severity, rule }) => [severity, rule]),
      [["warning", "worker-disk"]],
    );
    assert.deepEqual(refused({ ...small, "tenant.ignoreRules": ["worker-disk"] }), []);
  });

  it("warns of a tenant that must be moved, though no object changes", () =>
    assert.deepEqual(rules(diffOfEdit({ "tenant.shard": "large" })), ["warning move"]));

  it("shows as adopted what the new fleet adopts", () => {
    const { fingerprint } = templateNames(resolved(baseFleet()).tenants[0].tenant.pools[0]);
    const adopting = {
      "tenant.adopted": { dataStoreSchema: "a" },
      "pool.templateNames": { machine: "a", config: "b", fingerprint },
    };
    const diff = diffOf(baseFleet([]), edited(baseFleet(), adopting));
    assert.deepEqual([diff.tenants[0].action, poolsOf(diff)[0].action], ["adopted", "adopted"]);
    assert.ok(topics(diff).includes("template-names"));
  });

  it("names what only state can tell, where the change depends on it", () => {
    const cases = {
      restamped: { "pool.defaultsGeneration": 2 },
      stamps: { "pool.osImage": { builtin: {} } },
      "dropped-goldens": { "catalog.images": [golden()] },
      versions: { "tenant.version": "v1.35" },
      "data-stores": { "platform.dataStore": "other" },
      existing: { "tenants.1": baseTenant("globex") },
    };
    for (const [topic, values] of Object.entries(cases)) assert.ok(topics(diffOfEdit(values)).includes(topic), topic);
    assert.deepEqual(topics(diffOfEdit({ "tenant.controlPlane.replicas": 3 })), ["deployed"]);
  });
});
