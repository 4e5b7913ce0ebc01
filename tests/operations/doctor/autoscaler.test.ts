import assert from "node:assert/strict";
import { clusterApis } from "../../../components/model/platform/cluster-api";
import { generic, proxmoxTenant } from "../../components/model/substrate/samples";
import { fleetOf } from "../../support/fleets";
import { MemoryCluster } from "../../support/memory-cluster";
import { findingsOf, findingsInPlan } from "./findings";

const infrastructure = "infrastructure.cluster.x-k8s.io";

/** As the API server does, it prefers the highest version that any kind of a group is served at. */
class WithPreferences extends MemoryCluster {
  override async request(method, url, body?) {
    const answer = await super.request(method, url, body);
    const rank = ({ groupVersion }) => groupVersion.replace(/\/v1$/, "/v1z");
    for (const group of url === "/apis" ? answer.groups : []) {
      [group.preferredVersion] = group.versions.toSorted((a, b) => rank(b).localeCompare(rank(a)));
    }
    return answer;
  }
}

describe("doctor's check of the autoscaler", () => {
  let cluster;
  const fleet = (tenant = {}, platform = {}) =>
    fleetOf({ version: "v1.33", ...tenant }, { platform: { ...generic, ...platform } });
  const found = (given) => findingsOf(cluster, given, "autoscaler");

  beforeEach(() => {
    cluster = new WithPreferences();
    Object.assign(cluster.kinds, clusterApis.v1beta2.kinds, {
      newerProxmox: { apiVersion: `${infrastructure}/v1alpha2`, kind: "ProxmoxMachineTemplate" },
    });
  });

  it("refuses a tenant before v1.34 beside a provider that raises the group's version", async () => {
    assert.match(
      (await found(fleet())).join("\n"),
      /^error KubevirtMachineTemplate.*v1alpha2.* v1\.34\.3 .*tenant-acme\/acme\. Run Kubernetes v1\.34 or later[^\n]*$/,
    );
  });

  it("goes by the version that the cluster prefers for pools, not by the one that the fleet writes", async () => {
    assert.equal((await found(fleet({}, { clusterApiVersion: "v1beta1" }))).length, 1);
    Object.assign(cluster.kinds, clusterApis.v1beta1.kinds);
    cluster.kinds = Object.fromEntries(
      Object.entries(cluster.kinds).filter(([, kind]) => kind.apiVersion !== "cluster.x-k8s.io/v1beta2"),
    );
    assert.deepEqual(await found(fleet({}, { clusterApiVersion: "v1beta1" })), []);
  });

  it("passes a tenant from v1.34, a template at the preferred version, and a lone provider", async () => {
    assert.deepEqual(await found(fleet({ version: "v1.34" })), []);
    assert.deepEqual(await found(fleet(proxmoxTenant())), []);
    delete cluster.kinds.newerProxmox;
    assert.deepEqual(await found(fleet()), []);
  });

  it("judges an image of the fleet's own by its tag", async () => {
    const hangs = { ":v1.35.0": 1, [`:v1.32.3@sha256:${"a".repeat(64)}`]: 1, ":v1.35.1": 0, ":v1.32.2": 0, ":own": 0 };
    for (const [tag, count] of Object.entries(hangs)) {
      const images = { clusterAutoscaler: `r.example.test:5000/scaler${tag}` };
      assert.equal((await found(fleet({ version: "v1.35", images }))).length, count, tag);
    }
  });

  it("in a plan, refuses a new tenant and only warns of one that exists", async () => {
    const two = fleet();
    two.tenants.push({ ...two.tenants[0], name: "fresh" });
    cluster.add("Cluster", "tenant-acme/acme");
    const [old, fresh, ...rest] = await findingsInPlan(cluster, two, "autoscaler");
    assert.match(old, /^warning .* in tenant-acme\/acme\. /);
    assert.match(fresh, /^error .* in tenant-acme\/fresh\. /);
    assert.deepEqual(rest, []);
    assert.match((await found(two)).join("\n"), /^error .*tenant-acme\/acme, tenant-acme\/fresh[^\n]*$/);
  });
});
