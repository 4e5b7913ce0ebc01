import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { imagesText } from "../../../cli/images";
import { toYaml } from "../../../components/base/kubernetes/manifest";
import { LiveView } from "../../../components/live/view";
import { withoutStack, withStack } from "../../../operations/images/claims";
import { describeGoldens, isBroken } from "../../../operations/images/listing";
import { removeUnused } from "../../../operations/images/removal";
import { openStack } from "../../../operations/pulumi/target";
import { golden, goldenNamed, only, poolFleet, render } from "../../support/fleets";
import { applied, MemoryCluster, minutesAgo } from "../../support/memory-cluster";

const [old, current] = ["v1.13.5", "v1.13.6"];
const on = (version) =>
  render(poolFleet({ osImage: { builtin: { version } } }, { catalog: { images: [golden(version)] } }));
const ofKinds = (objects, ...kinds) => objects.filter(({ kind }) => kinds.includes(kind));
const templatesOn = (version) => ofKinds(on(version), "KubevirtMachineTemplate", "TalosConfigTemplate");
const oldTemplate = templatesOn(old)[0].metadata.name;
const oldSource = { source: { pvc: { namespace: "cozy-public", name: goldenNamed(old) } } };
const helm = { annotations: { "meta.helm.sh/release-name": "kubernetes-legacy" } };

describe("goldens and templates", () => {
  let cluster;

  // A pool at zero that moved from the old golden to the current one an hour ago.
  beforeEach(() => {
    cluster = new MemoryCluster();
    for (const [version, time] of [
      [old, minutesAgo(600)],
      [current, minutesAgo(61)],
    ]) {
      const catalog = on(version).filter(({ metadata }) => metadata.namespace === "cozy-public");
      cluster.objects.push(...[...catalog, ...templatesOn(version)].map((object) => applied(object, { time })));
      cluster.merge("DataVolume", version, { status: { phase: "Succeeded" } });
    }
    for (const { metadata } of cluster.objects.filter(({ kind }) => kind.endsWith("Template"))) {
      metadata.ownerReferences = [{ kind: "Cluster", name: "acme" }];
    }
    cluster.objects.push(applied(only(on(current), "MachineDeployment")));
  });

  const addOldSet = (replicas) =>
    cluster.add("MachineSet", "tenant-acme/acme-md0-old", {
      metadata: { labels: { "cluster.x-k8s.io/deployment-name": "acme-md0" } },
      spec: { ...only(on(old), "MachineDeployment").spec, replicas },
    });

  const released = { onGolden: () => undefined, onTemplate: () => "unknown" };
  const run = (more = {}) =>
    removeUnused(cluster, { names: [], dryRun: false, claims: released, onRemoved() {}, ...more });
  const kindsOf = (verdicts) => verdicts.map(({ kind }) => kind);
  const reasonFor = ({ kept }, name) => kept.find((verdict) => verdict.name === name)?.reason ?? "";

  describe("images", () => {
    const images = () => describeGoldens(new LiveView(cluster));

    it("gives the real size, and names pools at zero, old MachineSets and Helm releases", async () => {
      addOldSet(2);
      cluster.add("PersistentVolumeClaim", `cozy-public/${goldenNamed(old)}`, {
        status: { capacity: { storage: "8Gi" } },
      });
      cluster.add("KubevirtMachineTemplate", "legacy/md0", { metadata: helm, spec: templatesOn(old)[0].spec });
      const infrastructureRef = { kind: "KubevirtMachineTemplate", name: "md0" };
      cluster.add("MachineDeployment", "legacy/md0", {
        metadata: helm,
        spec: { replicas: 3, template: { spec: { infrastructureRef } } },
      });

      const listed = await images();
      assert.deepEqual(
        listed.map(({ phase, size, users }) => [phase, size, ...users.map(({ use, owner }) => `${use}, ${owner}`)]),
        [
          [
            "Succeeded",
            "8Gi",
            "an old MachineSet with 2 workers, stack talos-fleet/main",
            "a pool of 3 workers, Helm release kubernetes-legacy",
          ],
          ["Succeeded", "6Gi", "a pool at zero, stack talos-fleet/main"],
        ],
      );
      assert.match(imagesText(listed), /v1\.13\.5 +Succeeded +8Gi +replicated +2 +stack talos-fleet\/main/);
    });

    it("lists a golden that was deleted under a pool as missing and broken", async () => {
      cluster.drop("DataVolume", current);
      assert.deepEqual(
        (await images()).map((image) => [image.phase, isBroken(image)]),
        [
          ["Succeeded", false],
          ["Missing", true],
        ],
      );
    });
  });

  describe("prune", () => {
    it("removes the superseded templates, then their golden with its grant, and then nothing", async () => {
      const before = cluster.objects.length;
      assert.deepEqual(kindsOf((await run()).removed), ["KubevirtMachineTemplate", "TalosConfigTemplate", "Golden"]);
      assert.equal(cluster.objects.length, before - 5);
      assert.doesNotMatch(JSON.stringify(cluster.objects), /v1\.13\.5/);
      assert.deepEqual((await run()).removed, []);
    });

    it("foretells the same in a dry run, and deletes nothing", async () => {
      const foretold = await run({ dryRun: true });
      assert.deepEqual(
        cluster.requests.filter((request) => !request.startsWith("GET")),
        [],
      );
      assert.deepEqual(foretold, await run());
    });

    it("ends the same after being stopped before any of its deletions", async () => {
      const start = cluster.objects;
      await run();
      const end = cluster.objects;
      for (let allowed = 0; allowed < 5; allowed++) {
        let left = allowed;
        cluster = new MemoryCluster(start);
        cluster.onRequest = (method) => assert.ok(method !== "DELETE" || left-- !== 0, "stopped");
        await assert.rejects(run(), /stopped/);
        await run();
        assert.deepEqual(cluster.objects, end);
      }
    });

    it("refuses a golden that only a pool at zero uses, even if its template is gone", async () => {
      cluster.drop("KubevirtMachineTemplate", templatesOn(current)[0].metadata.name);
      assert.match(
        reasonFor(await run(), goldenNamed(current)),
        /MachineDeployment tenant-acme\/acme-md0 \(a pool at zero/,
      );
    });

    const holders = {
      "an empty old MachineSet": [() => addOldSet(0), /MachineSet tenant-acme\/acme-md0-old .*once it is empty/],
      "a clone in flight": [
        () => cluster.add("DataVolume", "other/disk", { spec: oldSource }),
        /other\/disk \(a clone in flight/,
      ],
      "a DataSource": [() => cluster.add("DataSource", "other/talos", { spec: oldSource }), /DataSource other\/talos/],
      "someone's VM": [
        () => cluster.add("VirtualMachine", "other/vm", { spec: { dataVolumeTemplates: [{ spec: oldSource }] } }),
        /VirtualMachine other\/vm/,
      ],
      "a template that Helm left": [
        () => cluster.add("KubevirtMachineTemplate", "legacy/md0", { metadata: helm, spec: templatesOn(old)[0].spec }),
        /legacy\/md0 \(a template that no pool names, Helm release kubernetes-legacy/,
      ],
      Helm: [
        () => Object.assign(cluster.find("DataVolume", old).metadata, helm),
        /belongs to Helm release kubernetes-legacy/,
      ],
    };
    for (const [title, [hold, reason]] of Object.entries(holders)) {
      it(`keeps a golden for ${title}`, async () => {
        hold();
        assert.match(reasonFor(await run(), goldenNamed(old)), reason);
        assert.ok(cluster.find("DataVolume", old) && cluster.find("RoleBinding", old));
      });
    }

    it("removes with a named golden only the templates that hold it, and says which names it does not know", async () => {
      const { removed, kept, absent } = await run({ names: [goldenNamed(old), "typo"] });
      assert.deepEqual([kindsOf(removed), kept, absent], [["KubevirtMachineTemplate", "Golden"], [], ["typo"]]);
    });

    it("keeps what changes between the look and the deletion", async () => {
      cluster.onRequest = (method) =>
        method === "DELETE" &&
        cluster.merge("KubevirtMachineTemplate", oldTemplate, { metadata: { resourceVersion: "2" } });
      const result = await run();
      assert.match(reasonFor(result, oldTemplate), /changed just now/);
      assert.match(reasonFor(result, goldenNamed(old)), /a template that no pool names/);
    });

    it("removes nothing if it cannot see every user", async () => {
      cluster.forbidden = ["MachineSet"];
      await assert.rejects(run(), /machinesets is forbidden/);
      delete cluster.kinds.MachineSet;
      await assert.rejects(run(), /serves no MachineSet/);
      assert.ok(cluster.find("KubevirtMachineTemplate", oldTemplate));
    });

    it("asks for the owning stack before it removes a golden", async () => {
      assert.match(reasonFor(await run({ claims: withoutStack }), goldenNamed(old)), /Run prune with --stack main/);
    });

    describe("with a stack", () => {
      let dir;
      const write = (stack, ...versions) => {
        writeFileSync(join(dir, `Pulumi.${stack}.yaml`), "config: {context: lab}");
        mkdirSync(join(dir, "stacks", stack), { recursive: true });
        const images = versions.map((version) => golden(version));
        writeFileSync(join(dir, "stacks", stack, "fleet.yaml"), toYaml({ catalog: { images } }));
      };
      const tenant = { inputs: only(on(current), "Cluster") };
      const saved = (minutes, { resources = [], ...more } = {}) => ({
        manifest: { time: minutesAgo(minutes) },
        resources: [tenant, ...resources],
        pending_operations: [],
        ...more,
      });
      const against = (state, shards = {}) => {
        const states = { main: state, ...shards };
        const read = async (_, stack) => states[stack] ?? assert.fail("You are not logged in.");
        return run({ claims: withStack(openStack({ stack: "main", cwd: dir }), read) });
      };
      const goldenReason = async (state) => reasonFor(await against(state), goldenNamed(old));

      beforeEach(() => {
        dir = mkdtempSync(join(tmpdir(), "talos-fleet-"));
        writeFileSync(join(dir, "Pulumi.yaml"), "name: talos-fleet");
        write("main", current);
      });
      afterEach(() => rmSync(dir, { recursive: true }));

      it("keeps a golden that any stack's files list, or may list", async () => {
        write("other", old);
        assert.match(await goldenReason(saved(1)), /in the catalog of stack other/);
        write("other", "broken");
        assert.match(await goldenReason(saved(1)), /of stack other does not load/);
      });

      it("keeps a golden until a state that is newer than it has let go of it", async () => {
        const resource = { inputs: only(on(old), "DataVolume") };
        assert.match(await goldenReason(undefined), /cannot be read.*not logged in/);
        assert.match(await goldenReason(saved(1, { resources: [resource] })), /deployed catalog/);
        assert.match(await goldenReason(saved(1, { pending_operations: [{ resource }] })), /deployed catalog/);
        assert.match(await goldenReason(saved(700)), /an update may be under way/);
        assert.deepEqual(kindsOf((await against(saved(1))).removed), ["Golden"]);
      });

      it("keeps a template that state holds, although a hand edit took the pool off it", async () => {
        const result = await against(saved(1, { resources: [{ inputs: templatesOn(old)[0] }] }));
        assert.match(reasonFor(result, oldTemplate), /The state of talos-fleet\/main holds it for acme-md0/);
      });

      it("asks the shard that has the tenant", async () => {
        const fleet = poolFleet({}, { catalog: {} }, { shard: "east" });
        writeFileSync(join(dir, "stacks", "main", "fleet.yaml"), toYaml(fleet));
        const shards = { "main.shard-east": saved(1, { resources: [{ inputs: templatesOn(old)[0] }] }) };
        assert.match(reasonFor(await against(saved(1), shards), oldTemplate), /holds it/);
      });

      it("keeps a template that an update took up again, until a later state has let go of it", async () => {
        const fieldsV1 = { "f:metadata": { "f:annotations": { "f:talos-fleet/taken-up": {} } } };
        cluster
          .find("KubevirtMachineTemplate", oldTemplate)
          .metadata.managedFields.push({ fieldsV1, time: minutesAgo(5) });
        assert.match(reasonFor(await run(), oldTemplate), /may be about to give it to acme-md0/);
        for (const state of [saved(10), { ...saved(1), resources: [] }]) {
          assert.match(reasonFor(await against(state), oldTemplate), /may be about to give it/);
        }
        assert.deepEqual(kindsOf((await against(saved(1))).removed), ["KubevirtMachineTemplate", "Golden"]);
      });
    });
  });
});
