import assert from "node:assert/strict";
import { LiveCluster } from "../../../components/live/cluster";
import { LiveView } from "../../../components/live/view";
import { golden, goldenNamed, only, poolFleet, render } from "../../support/fleets";
import { applied, MemoryCluster } from "../../support/memory-cluster";

const acme = { namespace: "tenant-acme", name: "acme" };
const ofPool = { "cluster.x-k8s.io/deployment-name": "acme-md0" };
const version = "v1.13.6";
const objects = render(poolFleet({ osImage: { builtin: { version } } }, { catalog: { images: [golden(version)] } }));

describe("the live view", () => {
  let cluster;
  beforeEach(() => (cluster = new MemoryCluster(objects.map((object) => applied(object)))));

  const addMachine = (id, status) =>
    cluster.add("Machine", id, {
      metadata: { labels: ofPool, ownerReferences: [{ kind: "MachineSet", name: "acme-md0-x" }] },
      spec: { clusterName: "acme" },
      status,
    });

  it("leads from a tenant to its Nodes at either API version, and never into another namespace", async () => {
    const ready = [{ type: "NodeReady", status: "True" }];
    cluster.add("MachineSet", "tenant-acme/acme-md0-x", { metadata: { labels: ofPool } });
    addMachine("tenant-acme/old", {
      infrastructureReady: true,
      nodeRef: { name: "a" },
      v1beta2: { conditions: ready },
    });
    addMachine("tenant-acme/new", {
      initialization: { infrastructureProvisioned: true },
      nodeRef: { name: "b" },
      conditions: ready,
    });
    addMachine("tenant-acme/unborn", {});
    addMachine("other/namesake", {});
    const view = await new LiveView(cluster).load({ MachineDeployment: {}, MachineSet: {}, Machine: {} });
    const [pool] = view.tenant(acme).pools;
    assert.deepEqual([pool.name, pool.sets.length], ["md0", 1]);
    assert.deepEqual(
      pool.machines.map(({ name, set, started, node }) => [
        name,
        set === pool.sets[0],
        started,
        node?.name,
        node?.ready,
      ]),
      [
        ["old", true, true, "a", true],
        ["new", true, true, "b", true],
        ["unborn", true, false, undefined, undefined],
      ],
    );
  });

  it("takes a pool's golden from its template, and from its record once the template is gone", async () => {
    const goldenOfPool = async () =>
      (await new LiveView(cluster).load({ MachineDeployment: {}, KubevirtMachineTemplate: {} })).pools[0].golden.name;
    const { name } = only(objects, "KubevirtMachineTemplate").metadata;
    const vm = cluster.find("KubevirtMachineTemplate", name).spec.template.spec.virtualMachineTemplate.spec;
    vm.dataVolumeTemplates[0].spec.source.pvc.name = "another";
    assert.equal(await goldenOfPool(), "another");
    cluster.drop("KubevirtMachineTemplate", name);
    assert.equal(await goldenOfPool(), goldenNamed(version));
  });

  it("takes neither an unreadable kind nor one that it never loaded for absent", async () => {
    cluster.forbidden = ["Secret"];
    const view = await new LiveView(cluster).load({ Cluster: {} }, { Secret: {} });
    const nobody = { ...acme, name: "nobody" };
    assert.deepEqual(
      ["Cluster", "Secret", "Machine"].map((kind) => view.lacks(kind, nobody)),
      [true, false, false],
    );
    assert.deepEqual([...view.unread], [["Secret", "secrets is forbidden."]]);
    assert.throws(() => view.all("Machine"), /has not loaded Machine/);
    await assert.rejects(view.load({ Secret: {} }), /forbidden/);
  });

  it("makes each request once, and loads only its namespace", async () => {
    const whole = new LiveView(cluster);
    for (const namespace of ["tenant-acme", "other", "tenant-acme"]) {
      const view = await whole.in(namespace).load({ Cluster: {} });
      assert.equal(view.all("Cluster").length, namespace === "other" ? 0 : 1);
    }
    assert.deepEqual(cluster.requests, [...new Set(cluster.requests)]);
  });
});

describe("a live cluster's transport", () => {
  const secret = { apiVersion: "v1", kind: "Secret" };
  const answering = (...answers) => new LiveCluster({ send: async () => answers.shift() ?? assert.fail("No route") });

  it("is asked again after a failure of the server, but not after a refusal", async () => {
    assert.deepEqual(await answering({ status: 503 }, { status: 200, body: { data: {} } }).get(secret, acme), {
      data: {},
    });
    assert.equal(await answering({ status: 404 }).get(secret, acme), undefined);
    await assert.rejects(answering({ status: 403, body: { message: "Not you" } }).get(secret, acme), {
      status: 403,
      message: /Not you/,
    });
  });

  it("has its error kept as the cause", () =>
    assert.rejects(answering().get(secret, acme), (error) => error.cause.message === "No route"));
});
