import assert from "node:assert/strict";
import { changeProblems, strayHostWarning, tenantFacts } from "../../../../components/model/tenant/change-rules";
import { fixturesOf, stateOf } from "../../../e2e/library/fixtures";
import { fleetOf, resolved } from "../../../support/fleets";
import { generic, proxmoxTenant } from "../substrate/samples";

const factsOf = (tenant, platform = {}) =>
  tenantFacts(resolved(fleetOf(tenant, { platform: { ...generic, ...platform } })).tenants[0].tenant.controlPlane);
const onProxmox = (host?, platform = {}) => factsOf(proxmoxTenant(host ? { host } : {}), platform);
const problems = (before, after, hosts?) => changeProblems(before, after, undefined, hosts).join("\n");

describe("a tenant's host", () => {
  const [first, second] = ["first.example.test", "second.example.test"];
  const [before, after] = [onProxmox(first), onProxmox(second)];
  const released = { ...before, host: undefined };

  it("may change on KubeVirt, where it is not stored", () => {
    assert.equal(problems(factsOf({ host: first }), factsOf({ host: second })), "");
    assert.ok(!("host" in factsOf({ host: first })));
  });

  it("can be neither changed, added nor removed on Proxmox, by the tenant or by the platform", () => {
    const none = onProxmox(undefined, { host: "" });
    assert.match(problems(before, after), /^host: "first.example.test" cannot become "second.example.test"/);
    assert.match(problems(none, after), /^host: none cannot become .*platform\.host: ""/);
    assert.match(problems(before, none), /cannot become none/);
    assert.match(
      problems(onProxmox(), onProxmox(undefined, { host: "other.test" })),
      /cannot become "acme.other.test".*Set the tenant's host to "acme.lab.example.test"/,
    );
  });

  it("may move from the platform's key to the tenant's", () => {
    assert.equal(problems(onProxmox(), onProxmox("acme.lab.example.test", { host: "other.test" })), "");
  });

  it("is held against the cluster where state has none", () => {
    const hosts = { applied: first, pinned: first };
    assert.match(problems(released, after, hosts), /cannot become "second.example.test"/);
    assert.deepEqual([problems(released, before, hosts), strayHostWarning(before, hosts)], ["", undefined]);
  });

  it("may change until the ProxmoxCluster has an endpoint", () => {
    assert.equal(problems(before, after, { applied: first }), "");
  });

  it("only warns if it was changed earlier, and may then go back but not elsewhere", () => {
    const hosts = { applied: second, pinned: first };
    assert.equal(problems(released, after, hosts), "");
    assert.match(strayHostWarning(after, hosts), /began as "first.example.test"/);
    assert.equal(problems(after, before, hosts), "");
    assert.match(problems(after, onProxmox("third.example.test"), hosts), /Set the tenant's host to "first/);
  });
});

describe("a tenant's DataStore", () => {
  // As release 0.1.0 saved it.
  const fixture = fixturesOf("0.1.0").find(({ name }) => name === "cozystack-files");
  const { resources } = JSON.parse(stateOf(fixture)).deployment;
  const saved = resources.find(({ urn }) => urn.endsWith("tenant-store/store/facts")).inputs.input;
  const moved = { ...saved, fixed: { ...saved.fixed, "platform.dataStore": "second" } };
  const refusal = (before, after, live?) => changeProblems(before, after, saved.version, undefined, live).join("\n");

  it("cannot be edited, whether or not the cluster can be read, and the refusal names the command", () => {
    for (const live of ["tenant-root", undefined])
      assert.match(
        refusal(saved, moved, live),
        /"tenant-root" cannot become "second".*migrate tenant-store\/store --datastore second$/,
      );
  });

  it("may follow a migration, and neither go back nor elsewhere", () => {
    assert.equal(refusal(saved, moved, "second"), "");
    assert.match(refusal(moved, saved, "second"), /"second" cannot become "tenant-root"/);
    assert.match(refusal(saved, moved, "third"), /"third" cannot become "second"/);
  });

  it("may be edited until the control plane has run", () => {
    assert.equal(problems(saved, moved), "");
  });
});
