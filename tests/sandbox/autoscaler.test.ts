import assert from "node:assert/strict";
import { bestGrowth, homeless } from "../../sandbox/simulators/autoscaler/placement";
import { templateOf } from "../../sandbox/simulators/autoscaler/pools";
import { programOf, releaseOf } from "../../sandbox/simulators/autoscaler/program";
import { only, poolFleet, render } from "../support/fleets";

const pod = (requests = {}, spec = {}) => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: { name: "p" },
  spec: { containers: [{ resources: { requests } }], ...spec },
});

const declaring = (values) =>
  Object.fromEntries(
    Object.entries<string>(values).map(([key, value]) => [`capacity.cluster-autoscaler.kubernetes.io/${key}`, value]),
  );
const node = (more = {}) => templateOf(declaring({ cpu: "2", memory: "4Gi", ...more }))!;
const fits = (one, place) => homeless([one], [place]).length === 0;

describe("the simulated autoscaler", () => {
  it("knows how each release scales, and how it follows a reference", () => {
    const expected = {
      "1.32.2": ["PUT", undefined, false],
      "1.32.3": ["PUT", "group", false],
      "1.33.0": ["PATCH", undefined, false],
      "1.34.5": ["PATCH", "group", false],
      "1.35.0": ["PATCH", "group", true],
      "1.35.1": ["PATCH", "kind", true],
    };
    for (const [version, traits] of Object.entries(expected))
      assert.deepEqual(Object.values(releaseOf(`mirror.test:5000/cluster-autoscaler:v${version}`)!), traits, version);
    assert.equal(releaseOf("mirror.test/cluster-autoscaler:latest"), undefined);
  });

  it("grows an empty pool for a pod that asks for its disk, its architecture or its instance type's GPU", () => {
    const empty = (pool) => templateOf(only(render(poolFleet(pool)), "MachineDeployment").metadata.annotations);
    const storing = (size) => pod({ "ephemeral-storage": size });
    assert.deepEqual(
      ["170Gi", "180Gi"].map((size) => fits(storing(size), empty({ diskSize: "200Gi" }))),
      [true, false],
    );
    const on = (arch) => pod({}, { nodeSelector: { "kubernetes.io/arch": arch } });
    const arm = empty({ osImage: { factory: { arch: "arm64" } } });
    assert.deepEqual(
      [fits(on("arm64"), arm), fits(on("amd64"), arm), fits(on("arm64"), empty({}))],
      [true, false, false],
    );
    assert.deepEqual(
      [1, 2].map((count) => fits(pod({ "nvidia.com/gpu": count }), empty({ instanceType: "gn1.xlarge" }))),
      [true, false],
    );
  });

  it("reads the Deployment that is rendered, and no other controller's", () => {
    const deployments = render(poolFleet()).filter(({ kind }) => kind === "Deployment");
    assert.deepEqual(
      deployments.flatMap((deployment) => programOf(deployment as never) ?? []),
      [
        {
          release: releaseOf("cluster-autoscaler:v1.32.0"),
          account: "acme-cluster-autoscaler",
          kubeconfig: { secretName: "acme-admin-kubeconfig", key: "super-admin.svc" },
          usesOwnCluster: true,
          discovery: [{ namespace: "tenant-acme", clusterName: "acme", labels: {} }],
        },
      ],
    );
  });

  it("finds a rendered pool's roles and GPUs in its annotations", () => {
    const pool = { roles: ["batch"], gpus: [{ name: "nvidia.com/L40S" }] };
    const template = templateOf(only(render(poolFleet(pool)), "MachineDeployment").metadata.annotations);
    const wanting = (role, gpus) =>
      pod({ "nvidia.com/gpu": gpus }, { nodeSelector: { [`node-role.kubernetes.io/${role}`]: "" } });
    assert.deepEqual(
      [wanting("batch", 1), wanting("web", 1), wanting("batch", 2)].map((one) => fits(one, template)),
      [true, false, false],
    );
  });

  it("imagines no Node without both CPU and memory, from the annotations or the machine template", () => {
    assert.equal(templateOf(declaring({ memory: "4Gi", cpu: "0" })), undefined);
    assert.deepEqual(templateOf(declaring({ memory: "4Gi" }), { cpu: "2", memory: "1Gi" })?.capacity, node().capacity);
  });

  it("leaves room for kube-proxy, and none for a resource that is not declared", () => {
    assert.ok(fits(pod({ cpu: "1900m" }), node()));
    assert.ok(!fits(pod({ cpu: "1901m" }), node()));
    assert.ok(!fits(pod({ "ephemeral-storage": "1Mi" }), node()));
    assert.ok(fits(pod({ "ephemeral-storage": "1Mi" }), node({ "ephemeral-disk": "1Gi" })));
  });

  it("counts the largest init container, and every sidecar", () => {
    const init = (memory, restartPolicy?) => ({ restartPolicy, resources: { requests: { memory } } });
    const fitsWith = (...initContainers) => fits(pod({ memory: "2Gi" }, { initContainers }), node());
    assert.deepEqual(
      [fitsWith(init("4Gi"), init("4Gi")), fitsWith(init("5Gi")), fitsWith(init("3Gi", "Always"))],
      [true, false, false],
    );
  });

  it("keeps a pod from a taint that it does not tolerate", () => {
    const tainted = node({ taints: "team=a:NoSchedule,soft:PreferNoSchedule" });
    const tolerating = (toleration) => fits(pod({}, { tolerations: [toleration] }), tainted);
    assert.ok(!fits(pod(), tainted));
    assert.deepEqual(
      [{ key: "team", value: "a" }, { operator: "Exists" }, { key: "team", value: "b" }].map(tolerating),
      [true, true, false],
    );
    assert.ok(!tolerating({ key: "team", value: "a", effect: "NoExecute" }));
  });

  it("grows the pool that wastes least, as far as the pods need and its bound allows", () => {
    const pods = Array.from({ length: 3 }, () => pod({ cpu: "900m", memory: "2Gi" }));
    const large = { name: "large", template: node({ cpu: "32", memory: "64Gi" }), room: 5 };
    const choice = (room) => {
      const growth = bestGrowth(pods, [large, { name: "small", template: node(), room }]);
      return [growth?.pool.name, growth?.nodes];
    };
    assert.deepEqual([5, 1, 0].map(choice), [
      ["small", 2],
      ["small", 1],
      ["large", 1],
    ]);
    assert.equal(bestGrowth([pod({ cpu: "33" })], [large]), undefined);
  });
});
