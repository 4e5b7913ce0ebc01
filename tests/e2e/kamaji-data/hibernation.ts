import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { kinds } from "../../../components/base/kubernetes/kinds";
import { dataStoreSchema, keys } from "../../../components/base/kubernetes/names";
import { LiveCluster } from "../../../components/live/cluster";
import { prefixOf } from "../../../components/live/datastore";
import { LiveView } from "../../../components/live/view";
import { Clock } from "../../../operations/status/diagnosis";
import { describeFleet } from "../../../operations/status/report";
import { newIdentity } from "../../operations/restore/support";
import { platform } from "../../support/fleets";
import { eventually } from "../support/run";
import { sequence } from "../support/sequence";

const namespace = "seasonal";
const orders = { namespace: "default", name: "orders" };
const hold = "pre-terminate.delete.hook.machine.cluster.x-k8s.io/test";

/** `shop` runs, sleeps and wakes. `spare` and `gone` are created hibernated. It needs two tenants' API servers. */
export function hibernation(lab) {
  const test = sequence();
  let stack, inShop, identity;

  function write({ shop = {}, spare = {}, gone = false, timeouts = {} }) {
    const nodeGroups = { md0: { minReplicas: 1, maxReplicas: 3 } };
    const tenant = (name, more) => ({ name, namespace, nodeGroups, deletionProtection: false, ...more });
    return stack.write({
      platform: { ...platform, createNamespaces: true, timeouts: { hibernationDrain: "1s", ...timeouts } },
      tenants: [
        tenant("shop", shop),
        tenant("spare", { hibernated: true, version: "v1.34", ...spare }),
        ...(gone ? [tenant("gone", { hibernated: true })] : []),
      ],
    });
  }

  const own = (kind, name) => lab.list(kind, namespace, { [keys.tenant]: name });
  const workers = (name) => lab.names("Machine", namespace, { [keys.clusterName]: name });
  const storedKeys = () =>
    lab.sandbox.dataStoreKeys("tenant-root", prefixOf(dataStoreSchema({ namespace, name: "shop" })));
  const annotate = (machine, value) =>
    lab.patch("Machine", namespace, machine, { metadata: { annotations: { [hold]: value } } });
  const status = (name) =>
    describeFleet(new LiveView(lab.live, { namespace }), new Clock(Date.now(), 0), { only: [name] });

  /** Everything that hibernation sets, of one tenant. */
  async function sizes(name) {
    const [[plane], [pool], controllers, addons] = await Promise.all(
      ["KamajiControlPlane", "MachineDeployment", "Deployment", "HelmRelease"].map((kind) => own(kind, name)),
    );
    const { [keys.minSize]: min, [keys.maxSize]: max } = pool.metadata.annotations;
    return {
      plane: plane.spec.replicas,
      pool: `${pool.spec.replicas} of ${min}-${max}`,
      controllers: [...new Set(controllers.map(({ spec }) => spec.replicas))],
      suspended: [...new Set(addons.map(({ spec }) => spec.suspend ?? false))],
    };
  }
  const asleep = { plane: 0, pool: "0 of 0-0", controllers: [0], suspended: [true] };
  const awake = (size) => ({ plane: 2, pool: `${size} of 1-3`, controllers: [1], suspended: [false] });

  /** What must outlast hibernation. */
  async function identityOfShop() {
    const kept = /^shop-(talos-secrets|talos-ca|ca|sa-certificate|bootstrap-tokens)$/;
    const secrets = (await lab.list("Secret", namespace)).filter(({ metadata }) => kept.test(metadata.name));
    assert.equal(secrets.length, 5);
    return {
      secrets: secrets.map(({ data }) => data),
      template: (await lab.get("MachineDeployment", namespace, "shop-md0")).spec.template,
      address: (await lab.get("Service", namespace, "shop")).spec.clusterIP,
    };
  }

  test.prepare(async () => {
    stack = await lab.stack("seasonal");
    await write({ spare: { version: "v1.33" }, gone: true }).up();
    // As the autoscaler would.
    await lab.patch("MachineDeployment", namespace, "shop-md0", { spec: { replicas: 2 } }, "scale");
    await lab.settled(namespace, "shop-md0", 2);
    const kubeconfig = readFileSync(await lab.sandbox.tenantKubeconfig(namespace, "shop"), "utf8");
    inShop = new LiveCluster(() => ({ kubeconfig }));
    await inShop.create({ ...kinds.ConfigMap, metadata: orders, data: { day: "monday" } });
    identity = await identityOfShop();
  });

  test.step("creates a hibernated tenant without a pod or a worker, and calls it well", async () => {
    assert.deepEqual([await sizes("spare"), await workers("spare")], [asleep, []]);
    await eventually(async () => {
      const { tenants, problems } = await status("spare");
      assert.deepEqual([tenants[0].hibernated, tenants[0].pools[0].maxReplicas, problems], [true, 3, []]);
    });
  });

  test.step("keeps the API server and the controllers while a worker remains", async () => {
    const [held] = await workers("shop");
    await annotate(held, "test");
    const { status: code, output } = await write({
      shop: { hibernated: true },
      gone: true,
      timeouts: { teardown: "1s" },
    }).tryUp();
    await annotate(held, null);
    assert.notEqual(code, 0);
    assert.match(output, new RegExp(`seasonal/shop is not hibernated yet.* remain: .*${held}`));
    assert.deepEqual(await sizes("shop"), { ...awake(0), pool: "0 of 0-0" });
    const { message } = (await status("shop")).problems.find(({ link }) => link === "hibernation");
    assert.match(message, /has stopped the workers of seasonal\/shop-md0, but not the control plane/);
  });

  test.step("starts the workers again when that is called off", async () => {
    // A deletion takes its patience from state, so `gone` stays until this update has replaced the 1s above.
    await write({ gone: true }).up();
    assert.deepEqual(await sizes("shop"), awake(2));
    await lab.settled(namespace, "shop-md0", 2);
  });

  test.step("refuses a second minor on top of one that has never run", async () => {
    // The same plan shows that end dates and the web page come from a real preview too.
    const flags = [`--stack=${stack.name}`, "--no-doctor", "--as-of=2027-02-01", "--html=plan.html"];
    const { status: code, output } = await write({ spare: { version: "v1.35" } }).cli("plan", "--packs=none", ...flags);
    assert.equal(code, 1, output);
    assert.match(output, /Kubernetes v1\.35 loses support after 2027-02-28, in 27 days\.\n +2 tenants: /);
    assert.match(readFileSync(join(stack.dir, "plan.html"), "utf8"), /Refused, with .* skips a minor.*seasonal\/shop/s);
    assert.match(output, /v1\.35\.6 skips a minor, since the control plane ran v1\.33\.13 before it was hibernated/);
  });

  test.step("stops the workers first, past a disruption budget, and then everything else", async () => {
    await lab.sandbox.setFault({ kind: "drain-blocked", namespace });
    await eventually(async () =>
      assert.ok((await inShop.list(kinds.Pod)).some((pod) => pod.status.phase === "Running")),
    );
    const running = await workers("shop");
    const nodes = async () =>
      (await storedKeys()).filter((key) => running.some((it) => key.endsWith(`/minions/${it}`)));
    assert.equal((await nodes()).length, 2);

    const { output } = await write({ shop: { hibernated: true } }).up();
    await lab.sandbox.clearFaults();
    assert.match(output, /is stopped without waiting longer for its drain/);
    // Only a running API server lets Cluster API delete the Nodes.
    assert.deepEqual([await sizes("shop"), await workers("shop"), await nodes()], [asleep, [], []]);
    await eventually(() => assert.rejects(inShop.get(kinds.ConfigMap, orders)));
    await eventually(async () => assert.deepEqual((await status("shop")).problems, []));
  });

  test.step("has deleted a hibernated tenant in the same update", async () => {
    for (const kind of ["Cluster", "KamajiControlPlane", "MachineDeployment", "HelmRelease", "Deployment"])
      assert.deepEqual(await own(kind, "gone"), [], kind);
  });

  test.step("backs a hibernated tenant up", async () => {
    const { recipient } = await newIdentity(join(lab.dir, "identity.txt"));
    const flags = [`--to=${join(lab.dir, "shop.age")}`, `--recipient=${recipient}`, `--stack=${stack.name}`];
    const result = await stack.cli("backup", "shop", ...flags, "--json");
    assert.equal(result.status, 0, result.output);
  });

  test.step("wakes to the size, data, secrets and templates that it had, as the plan says", async () => {
    write({ spare: { hibernated: false } });
    const result = await stack.cli("up", `--stack=${stack.name}`, "--yes", "--no-doctor", "--packs=none", "--json");
    assert.equal(result.status, 0, result.output.slice(-6000));
    const { tenants, totals } = JSON.parse(result.stdout).plan;
    const waking = [{ field: "hibernated", from: "true", to: "false" }];
    assert.deepEqual(
      tenants.map(({ settings, pools, secrets }) => [settings, pools[0].scale, secrets]),
      [2, 1].map((to) => [waking, { from: 0, to }, []]),
    );
    assert.equal(totals.pools.rolled, 0);

    assert.deepEqual([await sizes("shop"), await sizes("spare")], [awake(2), awake(1)]);
    await Promise.all([lab.settled(namespace, "shop-md0", 2), lab.settled(namespace, "spare-md0", 1)]);
    assert.deepEqual((await inShop.get(kinds.ConfigMap, orders)).data, { day: "monday" });
    assert.deepEqual(await identityOfShop(), identity);
    const { annotations } = (await lab.get("MachineDeployment", namespace, "shop-md0")).metadata;
    assert.deepEqual([annotations[keys.awakeSize], annotations[keys.hibernated]], [undefined, undefined]);
  });
}
