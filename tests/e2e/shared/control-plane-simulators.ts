import assert from "node:assert/strict";
import { controlPlane, NAMESPACE, object } from "../../sandbox/tenant";
import { failure } from "../../simulators/world";
import { eventually } from "../support/run";

export function controlPlaneSimulators(lab) {
  const inLab = (item) => ({ ...item, metadata: { ...item.metadata, namespace: NAMESPACE } });
  const plane = () => lab.get("KamajiControlPlane", NAMESPACE, "acme");

  before(async () => {
    await lab.create(object("v1", "Namespace", NAMESPACE), ...controlPlane("acme").map(inLab));
    await eventually(async () => assert.ok((await plane()).status.ready));
  });

  it("Kamaji refuses a mount at one of its own paths, as the API server would refuse its Deployment", async () => {
    const extraVolumeMounts = [{ name: "talos-ca", mountPath: "/etc/ca-certificates" }];
    await lab.patch("KamajiControlPlane", NAMESPACE, "acme", { spec: { apiServer: { extraVolumeMounts } } });
    await eventually(async () => assert.match(failure(await plane(), "TenantControlPlaneCreated"), /must be unique/));
    assert.equal((await lab.get("Deployment", NAMESPACE, "acme")).metadata.generation, 1);
  });

  it("the Talos bootstrap provider refuses a key that Talos does not know, and does not quote it", async () => {
    const data = "version: v1alpha1\nmachine: {type: worker, tokn: hunter2}\n";
    const config = object("bootstrap.cluster.x-k8s.io/v1alpha3", "TalosConfig", "bad", {
      spec: { generateType: "none", data },
    });
    const vm = object(lab.kinds.KubevirtMachine.apiVersion, "KubevirtMachine", "bad", { spec: {} });
    const to = ({ apiVersion, kind }) => ({ apiVersion, kind, name: "bad" });
    const machine = object("cluster.x-k8s.io/v1beta1", "Machine", "bad", {
      spec: { clusterName: "acme", bootstrap: { configRef: to(config) }, infrastructureRef: to(vm) },
    });
    await lab.create(...[config, vm, machine].map(inLab));
    await eventually(async () => {
      const found = await lab.live.get(config, { namespace: NAMESPACE, name: "bad" });
      assert.match(failure(found, "DataSecretAvailable"), /^`talosctl validate --mode cloud` refuses the data$/);
    });
  });
}
