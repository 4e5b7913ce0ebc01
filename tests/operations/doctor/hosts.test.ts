import assert from "node:assert/strict";
import { join } from "node:path";
import { loadFleet } from "../../../components/model/fleet/load";
import { examine } from "../../../operations/doctor/examine";
import { fleetOf, only, render } from "../../support/fleets";
import { applied, MemoryCluster } from "../../support/memory-cluster";
import { projectRoot } from "../../support/shared-data";
import { findingsInPlan, findingsOf, linesOf } from "./findings";

const hosted = (host) => ({ metadata: { labels: { "namespace.cozystack.io/host": host } } });

/** With the labels that Cozystack gives by default to the root tenant and its children. */
function cozystack(root, ...tenants) {
  const cluster = new MemoryCluster();
  cluster.add("Namespace", "tenant-root", hosted(root));
  for (const name of tenants) cluster.add("Namespace", `tenant-${name}`, hosted(`${name}.${root}`));
  return cluster;
}

describe("doctor's check of hosts", () => {
  let cluster;
  beforeEach(() => (cluster = cozystack("example.test", "acme")));
  const found = (fleet) => findingsOf(cluster, fleet, "hosts");
  const proxying = (...hosts) =>
    fleetOf({ host: "api.acme.example.test", addons: { ingressNginx: { enabled: true, hosts } } });

  it("refuses an API host under the root and outside the namespace's own", async () => {
    assert.match(
      (await found(fleetOf())).join("\n"),
      /^error Host acme\.lab\.example\.test: .*tenant-acme\/acme.* platform\.host to acme\.example\.test[^\n]*$/,
    );
    for (const host of ["example.test", "notacme.example.test"])
      assert.equal((await found(fleetOf({ host }))).length, 1);
  });

  it("passes the namespace's host, a name inside it, and a name outside the root", async () => {
    for (const host of ["acme.example.test", "a.b.acme.example.test", "api.example.net", "myexample.test"]) {
      assert.deepEqual(await found(fleetOf({ host })), [], host);
    }
  });

  it("holds proxied hosts to the same rule, and wildcards to the namespace's host", async () => {
    const fleet = proxying("*.acme.example.test", "shop.example.net", "shop.example.test", "*.example.net");
    const [plain, wildcard, ...rest] = await found(fleet);
    assert.match(plain, /^error Host shop\.example\.test: .*addons\.ingressNginx\.hosts/);
    assert.match(wildcard, /^error Host \*\.example\.net: .*wildcard must be inside acme\.example\.test/);
    assert.deepEqual(rest, []);
  });

  it("refuses any host in a namespace with no label, even one that is yet to be made", async () => {
    const fleet = fleetOf(
      { host: "api.example.net", namespace: "tenant-new" },
      { platform: { createNamespaces: true } },
    );
    assert.match((await found(fleet)).join(), /^error .*tenant-new lacks the label/);
    cluster.add("Namespace", "tenant-new");
    assert.match((await found(fleet)).join(), /^error .*tenant-new lacks the label/);
  });

  it("takes the root from platform.oidc where tenant-root does not state it", async () => {
    cluster.drop("Namespace", "tenant-root");
    assert.equal((await found(fleetOf({}, { platform: { oidc: { rootHost: "example.test" } } }))).length, 1);
  });

  it("leaves alone other namespaces, and clusters that are not Cozystack's", async () => {
    cluster.add("Namespace", "team");
    assert.deepEqual(await found(fleetOf({ namespace: "team" })), []);
    cluster = new MemoryCluster();
    for (const name of ["tenant-root", "tenant-acme"]) cluster.add("Namespace", name);
    assert.deepEqual(await found(fleetOf({}, { platform: { oidc: { rootHost: "example.test" } } })), []);
  });

  it("in a plan, refuses a new host and only warns of one that is deployed", async () => {
    const fleet = (host, ...hosts) => fleetOf({ host, addons: { ingressNginx: { enabled: true, hosts } } });
    const inPlan = async (given) => (await findingsInPlan(cluster, given, "hosts")).map((line) => line.split(":")[0]);
    const released = fleet("a.example.test", "b.example.test");
    assert.deepEqual(await inPlan(released), ["error Host a.example.test", "error Host b.example.test"]);
    cluster.objects.push(...["KamajiControlPlane", "Ingress"].map((kind) => applied(only(render(released), kind))));
    assert.deepEqual(await inPlan(released), ["warning Host a.example.test", "warning Host b.example.test"]);
    assert.deepEqual(await inPlan(fleet("c.example.test", "b.example.test", "d.example.test")), [
      "error Host c.example.test",
      "warning Host b.example.test",
      "error Host d.example.test",
    ]);
  });

  it("passes the production example, which a root that its tenants are not children of would refuse", async () => {
    const { fleet } = loadFleet(join(projectRoot, "stacks", "production"));
    const names = fleet.tenants.map(({ tenant }) => tenant.controlPlane.cluster.namespace.replace("tenant-", ""));
    const hosts = async () =>
      linesOf(
        (await examine(cluster, fleet)).flatMap(({ findings }) => findings),
        "hosts",
      );
    cluster = cozystack(fleet.platform.oidc.rootHost, ...names);
    assert.deepEqual(await hosts(), []);
    cluster = cozystack("org", ...names);
    assert.equal((await hosts()).length, names.length);
  });
});
