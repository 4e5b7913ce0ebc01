import assert from "node:assert/strict";
import { proxmox } from "../../../operations/plan/support/inputs";
import { baseFleet, edited } from "../../../operations/plan/support/edits";
import { fleetOf, only, refuses, render } from "../../../support/fleets";

const labels = { owner: "sales", "example.org/tier": "gold" };
const everything = {
  "platform.oidc": { rootHost: "example.test" },
  "tenant.oidc": { mode: "System" },
  "tenant.addons": {
    ingressNginx: { enabled: true, hosts: ["shop.example.test"] },
    monitoringAgents: { enabled: true },
  },
  "pool.roles": ["ingress-nginx"],
};

describe("a tenant's labels", () => {
  for (const [name, given] of Object.entries({
    cozystack: everything,
    generic: { "platform.profile": "generic" },
    proxmox,
  })) {
    it(`reach each of its objects on ${name}, and change nothing else`, () => {
      const plain = edited(baseFleet(), given);
      const expected = render(plain).map((object) =>
        object.metadata.labels?.["talos-fleet/golden"]
          ? object
          : { ...object, metadata: { ...object.metadata, labels: { ...object.metadata.labels, ...labels } } },
      );
      assert.deepEqual(render(edited(plain, { "tenant.labels": labels })), expected);
    });
  }

  it("are text, even where they look like numbers", () => {
    const fleet = "platform: {dataStore: a}\ntenants: [{name: a, namespace: a, labels: {plan: 1.10, trial: 'true'}}]";
    const { plan, trial } = only(render(fleet), "Cluster").metadata.labels;
    assert.deepEqual([plan, trial], ["1.10", "true"]);
  });

  it("may not be malformed, nor steer a controller", () => {
    refuses(fleetOf({ labels: { owner: "Sales & Co" } }), "tenants[0].labels.owner", /not usable in a label/);
    refuses(fleetOf({ labels: { "a b": "c" } }), 'tenants[0].labels["a b"]', /not the key of a label/);
    for (const key of ["talos-fleet/pool", "cluster.x-k8s.io/cluster-name", "app.kubernetes.io/managed-by"])
      refuses(fleetOf({ labels: { [key]: "a" } }), `tenants[0].labels["${key}"]`, /Use a key of your own/);
  });
});
