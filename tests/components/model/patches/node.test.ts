import assert from "node:assert/strict";
import { check, fleetOf, poolFleet, refuses } from "../../../support/fleets";
import { sysctls } from "./support";

const at = "tenants[0].nodeGroups.md0.talos.patches[0]";
const patched = (patch: object, pool = {}) => poolFleet({ ...pool, talos: { patches: [patch] } });
const kubelet = (section: object) => ({ machine: { kubelet: section } });
const config = (extraConfig: object) => kubelet({ extraConfig });
const extra = "machine.kubelet.extraConfig";
const role = "node-role.kubernetes.io/worker";

describe("a patch that a worker cannot follow", () => {
  const refused: [object, string, RegExp][] = [
    [sysctls({ "vm.overcommit_memory": 2 }), 'machine.sysctls["vm.overcommit_memory"]', /stop the kubelet/],
    [config({ maxPods: 500 }), `${extra}.maxPods`, /at most 250/],
    [config({ imageGCHighThresholdPercent: 70 }), `${extra}.imageGCHighThresholdPercent`, /is 80 and .* is 70/],
    [config({ featureGates: { ImageVolumes: true } }), `${extra}.featureGates.ImageVolumes`, /Write ImageVolume,/],
    [config({ enableSystemLogQuery: true }), `${extra}.enableSystemLogQuery`, /NodeLogQuery is off/],
    [kubelet({ extraArgs: { "node-labels": `a=b,${role}=` } }), "machine.kubelet.extraArgs.node-labels", /node-role/],
    [kubelet({ extraArgs: { "container-runtime": "a" } }), "machine.kubelet.extraArgs.container-runtime", /by Talos/],
    [kubelet({ skipNodeRegistration: true }), "machine.kubelet.skipNodeRegistration", /from joining/],
    [{ cluster: { etcd: { advertisedSubnets: ["10.0.0.0/8"] } } }, "cluster.etcd", /on a worker/],
    [
      { machine: { network: { interfaces: [{ interface: "eth0", vip: { ip: "10.0.0.9" } }] } } },
      "machine.network.interfaces[0].vip",
      /on a worker/,
    ],
  ];
  for (const [patch, path, message] of refused)
    it(`is refused at ${path}`, () => void refuses(patched(patch), `${at}.${path}`, message));

  const warned: [object, string, RegExp][] = [
    [{ machine: { nodeLabels: { a: "b", [role]: "" } } }, `machine.nodeLabels["${role}"]`, /pool's labels/],
    [{ machine: { nodeTaints: { a: "b:NoSchedule" } } }, "machine.nodeTaints", /pool's taints/],
    [config({ podPidLimit: 1 }), `${extra}.podPidLimit`, /podPidsLimit/],
    [config({ podPidsLimit: "1" }), `${extra}.podPidsLimit`, /without quotes/],
    [config({ systemReserved: { pid: 500 } }), `${extra}.systemReserved.pid`, /in quotes/],
    [config({ maxPods: 200 }), `${extra}.maxPods`, /autoscaler\. Use kubelet\.maxPods/],
    [{ cluster: { apiServer: { extraArgs: { v: "2" } } } }, "cluster.apiServer", /controlPlane\.apiServer/],
  ];
  for (const [patch, path, message] of warned) {
    it(`gets a warning at ${path}`, () => {
      const { problems } = check(patched(patch));
      assert.deepEqual(
        problems.map((problem) => [problem.severity, problem.path]),
        [["warning", `${at}.${path}`]],
      );
      assert.match(problems[0].message, message);
    });
  }

  it("is judged together with the pool's own fields and gates", () => {
    const own = { imageGCLowThresholdPercent: 60, featureGates: { NodeLogQuery: true } };
    const pool = { kubelet: { extraConfig: own } };
    const patch = config({ imageGCHighThresholdPercent: 70, enableSystemLogQuery: true });
    assert.deepEqual(check(patched(patch, pool)).problems, []);
    const gateOff = config({ featureGates: { NodeLogQuery: false } });
    const querying = { kubelet: { extraConfig: { ...own, enableSystemLogQuery: true } } };
    refuses(patched(gateOff, querying), `${at}.${extra}.featureGates.NodeLogQuery`, /enableSystemLogQuery/);
  });

  it("settles a conflict among the pool's own fields and gates, and leaves the others refused", () => {
    const querying = { kubelet: { extraConfig: { enableSystemLogQuery: true } } };
    assert.deepEqual(check(patched(config({ featureGates: { NodeLogQuery: true } }), querying)).problems, []);
    const field = "tenants[0].nodeGroups.md0.kubelet.extraConfig.enableSystemLogQuery";
    refuses(patched(config({ podPidsLimit: 9 }), querying), field, /NodeLogQuery is off/);

    const patches = [config({ shutdownGracePeriod: "0s", shutdownGracePeriodCriticalPods: "0s" })];
    const featureGates = {
      GracefulNodeShutdown: false,
      GracefulNodeShutdownBasedOnPodPriority: false,
      WindowsGracefulNodeShutdown: false,
    };
    const abrupt = fleetOf({ featureGates }, { platform: { talos: { patches } } });
    assert.deepEqual(check(abrupt).problems, []);
  });

  it("may turn a field's gate on with the kubelet's flag", () => {
    const withGates = (gates: string) =>
      patched(kubelet({ extraArgs: { "feature-gates": gates }, extraConfig: { enableSystemLogQuery: true } }));
    assert.deepEqual(check(withGates("ImageVolume=true,NodeLogQuery=true")).problems, []);
    refuses(withGates("ImageVolume=true"), `${at}.${extra}.enableSystemLogQuery`, /NodeLogQuery is off/);
  });

  it("may leave a list empty that could not be used otherwise", () => {
    assert.deepEqual(check(patched(config({ shutdownGracePeriodByPodPriority: [] }))).problems, []);
  });

  it("gets a warning where a registry's document hides it", () => {
    const mirror = { endpoints: ["https://mirror.test"] };
    const patches = [{ machine: { registries: { mirrors: { "docker.io": mirror, "quay.io": mirror } } } }];
    const warnedAt = (version: string) =>
      check(
        poolFleet({ talos: { version, registryMirrors: { "docker.io": mirror }, patches } }, {}, { version: "v1.34" }),
      )
        .problems.filter(({ rule }) => rule === "patch")
        .map(({ path }) => path);
    assert.deepEqual(warnedAt("v1.13.6"), [`${at}.machine.registries.mirrors["docker.io"]`]);
    assert.deepEqual(warnedAt("v1.11.6"), []);
  });

  it("is reported once for the platform, and not for each pool", () => {
    const platform = { talos: { patches: [{ machine: { nodeTaints: { a: "b:NoSchedule" } } }] } };
    const { problems } = check(fleetOf({ nodeGroups: { a: {}, b: {} } }, { platform }));
    assert.deepEqual(
      problems.map(({ path }) => path),
      ["platform.talos.patches[0].machine.nodeTaints"],
    );
  });
});
