import assert from "node:assert/strict";
import { unseenRollProblem } from "../../../components/live/takeover";
import { fleetOf, only, render } from "../../support/fleets";

describe("unseenRollProblem", () => {
  const poolWith = (md0) => only(render(fleetOf({ nodeGroups: { md0 } })), "MachineDeployment");
  const wanted = poolWith({});
  const against = (running, replicas = 2) =>
    unseenRollProblem({ get: async () => running && { ...running, status: { replicas } } }, wanted);

  it("names the templates that would change under running workers", async () => {
    assert.match(
      await against(poolWith({ diskSize: "30Gi" })),
      /replace its workers: acme-md0-\w+ would become acme-md0-/,
    );
    assert.match(await against(poolWith({ version: "v1.34" })), /v1\.34\.9 would become v1\.35\.6/);
  });

  it("admits a pool that is new, empty or changes in place", async () => {
    assert.equal(await against(undefined), undefined);
    assert.equal(await against(poolWith({ diskSize: "30Gi" }), 0), undefined);
    assert.equal(await against(poolWith({ maxReplicas: 4 })), undefined);
  });

  it("admits the roll away from kubeadm", async () => {
    const old = poolWith({ diskSize: "30Gi" });
    old.spec.template.spec.bootstrap.configRef.kind = "KubeadmConfigTemplate";
    assert.equal(await against(old), undefined);
  });
});
