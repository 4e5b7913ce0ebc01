import assert from "node:assert/strict";
import { statusText } from "../../../cli/status/text";
import { LiveView } from "../../../components/live/view";
import { Clock } from "../../../operations/status/diagnosis";
import { describeFleet } from "../../../operations/status/report";
import { poolFleet, resolved } from "../../support/fleets";
import { minutesAgo, now } from "../../support/memory-cluster";
import { counts, healthyCluster, holds, tenant as awake } from "./support";

const fleet = resolved(poolFleet({ minReplicas: 1, maxReplicas: 3 }, { catalog: {} }, { hibernated: true }));

describe("status of a hibernated tenant", () => {
  let cluster;
  beforeEach(() => {
    cluster = healthyCluster({}, fleet);
    cluster.drop("Machine");
    cluster.drop("ClusterResourceSetBinding");
    cluster.merge("MachineDeployment", "", { spec: { replicas: 0 }, status: counts(0) });
    cluster.merge("KamajiControlPlane", "", { status: { ready: false } });
    cluster.merge("Cluster", "", { status: holds("RemoteConnectionProbe", "False") });
    cluster.merge("Deployment", "", { status: holds("Available", "False") });
    cluster.merge("Certificate", "tls-cert", { status: { revision: 2 } });
  });

  const look = (declared = []) => describeFleet(new LiveView(cluster), new Clock(now, 600), { declared });
  const problems = async (declared?) =>
    (await look(declared)).problems.map((it) => `${it.severity} ${it.link}: ${it.message}`);

  it("misses nothing that needs its API server, and shows the bounds that it wakes with", async () => {
    const status = await look([fleet.tenants[0].tenant]);
    assert.deepEqual(status.problems, []);
    assert.match(statusText(status), /md0 .* 0\/0 +1-3 +complete +hibernated\n\n1 of 1 tenant ok/);
  });

  it("tells of workers that cannot join, a DataStore that is gone, and files that want it awake", async () => {
    assert.deepEqual(await problems([awake]), [
      "warning not-applied: The tenant is awake in the fleet's files, and hibernated on the cluster.",
    ]);
    cluster.merge("MachineDeployment", "", { spec: { replicas: 1 } });
    assert.match((await problems())[0], /^error hibernation: .* the workers of tenant-acme\/acme-md0 cannot join/);
    cluster.drop("DataStore");
    assert.match(
      (await problems())[0],
      /^error hibernation: The tenant cannot wake: DataStore tenant-root does not exist/,
    );
  });

  it("is patient with a control plane that is waking, for a while", async () => {
    const { metadata } = cluster.find("KamajiControlPlane");
    delete metadata.annotations["talos-fleet/hibernated"];
    assert.ok((await problems()).includes("error hibernation: The control plane is waking."));
    metadata.managedFields[0].time = minutesAgo(1);
    assert.ok((await problems()).includes("waiting hibernation: The control plane is waking."));
  });
});
