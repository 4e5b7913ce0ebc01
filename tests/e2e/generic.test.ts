import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { renderFleet } from "../../components/fleet/render";
import { tenantManifests } from "../../components/tenant/manifests";
import {
  airGap,
  generic,
  portableAddons,
  proxmoxPool,
  proxmoxTenant,
  storageInside,
} from "../components/substrate/samples";
import { standIns } from "../oracle/cases";
import { fleetOf, golden, resolved } from "../support/fleets";
import { describeWith } from "../support/shared-data";
import { useLab } from "./support/lab";
import { eventually, run } from "./support/run";

const registries = { mirrors: { "docker.io": { endpoints: ["https://cache.example.test"] } } };

const kubevirtSample = {
  addons: { ...portableAddons, ingressNginx: { enabled: true, hosts: ["shop.example.test"] } },
  nodeGroups: {
    md0: { roles: ["ingress-nginx"], drainTimeout: "1h", maxUnhealthy: 2, osImage: { factory: {} } },
    clone: {},
  },
};

const proxmoxSample = proxmoxTenant({
  version: "v1.33",
  proxmox: { allowedNodes: ["pve-1"], insecure: true },
  nodeGroups: {
    odd: proxmoxPool({
      resources: { cpu: "1500m", memory: "8G" },
      talos: { version: "v1.11.6" },
      proxmox: { full: true, storage: "ceph", pool: "tenants", network: { vlan: 12, mtu: 9000 } },
    }),
  },
});

/** Both substrates, on both API versions, with and without an air gap. */
function sampleObjects() {
  const platforms = [
    { storageClasses: ["fast", "slow"] },
    { clusterApiVersion: "v1beta1", airGap, registries },
    { airGap: { ...airGap, timeServers: ["10.0.0.3"] } },
  ];
  const objects = platforms.flatMap((platform) =>
    [kubevirtSample, proxmoxSample].flatMap((tenant) => {
      const fleet = resolved(fleetOf(tenant, { platform: { ...generic, ...platform }, catalog: {} }));
      const own = tenantManifests(fleet.tenants[0].tenant, standIns.tokens, standIns.join);
      return [...renderFleet({ ...fleet, tenants: [] }), ...own, ...storageInside(own)];
    }),
  );
  return [...new Map(objects.map((object) => [JSON.stringify(object), object])).values()];
}

describe("a management cluster without Cozystack", function () {
  const lab = useLab(this, { profile: "generic", tenantApis: 2 });
  const platform = { ...generic, createNamespaces: true };

  const inTenant = async (namespace, ...args) => {
    const result = await lab.kubectl(["--kubeconfig", await lab.sandbox.tenantKubeconfig(namespace, "app"), ...args]);
    assert.equal(result.status, 0, result.output);
    return result.stdout.trim().split("\n");
  };

  it("has the real Cluster API, and no CRD of Cozystack's", async () => {
    const { stdout } = await lab.kubectl(["get", "crds", "-o", "name"]);
    assert.match(stdout, /machinedrainrules\.cluster\.x-k8s\.io/);
    assert.doesNotMatch(stdout, /cozystack|cilium|edp\.epam/);
  });

  describeWith("crds", "with the real CRDs", () => {
    const strictly = (items) =>
      lab.kubectl(
        ["apply", "--dry-run=server", "--validate=strict", "-f", "-"],
        JSON.stringify({ apiVersion: "v1", kind: "List", items }),
      );

    before(() =>
      lab.create(
        ...["tenant-acme", "talos-images"].map((name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } })),
      ),
    );

    it("admits every generic and Proxmox object under strict validation", async () => {
      assert.ok(lab.sandbox.parts.realCrds);
      const objects = sampleObjects();
      const result = await strictly(objects);
      assert.equal(result.status, 0, result.stderr.slice(0, 4000));
      assert.equal(result.stdout.trim().split("\n").length, objects.length);
    });

    it("would refuse memory that is rounded only to whole MiB", async () => {
      const template = sampleObjects().find(({ spec }) => spec?.template?.spec?.memoryMiB === 7632);
      template.spec.template.spec.memoryMiB = 7630;
      assert.match((await strictly([template])).stderr, /multiple of 8/);
    });
  });

  it("gives machine configs that talosctl accepts", async () => {
    const templates = sampleObjects().filter(({ kind }) => kind === "TalosConfigTemplate");
    const texts = new Set(templates.map(({ spec }) => spec.template.spec.data));
    assert.ok(texts.size >= 9);
    const file = join(lab.dir, "worker.yaml");
    for (const text of texts) {
      writeFileSync(file, text);
      const args = ["validate", "--mode", "cloud", "--strict", "--config", file];
      const result = await run("talosctl", args, { env: lab.sandbox.env });
      assert.equal(result.status, 0, result.output + text);
    }
  });

  describe("a generic fleet", () => {
    const md0 = { minReplicas: 2 };
    const tenant = { name: "app", namespace: "plain", addons: { certManager: { enabled: true } }, nodeGroups: { md0 } };
    const fleet = {
      platform: { ...platform, storageClasses: ["replicated"] },
      catalog: { images: [golden()] },
      tenants: [tenant],
    };
    let stack;

    it("deploys, and its workers join", async () => {
      stack = await lab.stack("plain");
      await stack.write(fleet).up();
      await lab.settled("plain", "app-md0", 2);
      assert.equal((await inTenant("plain", "get", "nodes", "-o", "name")).length, 2);
      assert.deepEqual(await lab.names("HelmRepository", "plain"), await lab.names("HelmRelease", "plain"));
    });

    it("gets its storage plugin and classes inside the tenant", () =>
      eventually(async () =>
        assert.deepEqual(
          await inTenant("plain", "get", "csidrivers,daemonsets,storageclasses", "-n", "kube-system", "-o", "name"),
          [
            "csidriver.storage.k8s.io/csi.kubevirt.io",
            "daemonset.apps/kubevirt-csi-node",
            "storageclass.storage.k8s.io/kubevirt",
            "storageclass.storage.k8s.io/replicated",
          ],
        ),
      ));

    it("rolls its workers, and updates the plugin in place", async () => {
      const before = await lab.names("Machine", "plain");
      const csiDriver = "registry.example.test/csi:v2";
      const nodeGroups = { md0: { ...md0, instanceType: "u1.large" } };
      await stack
        .write({ ...fleet, tenants: [{ ...tenant, nodeGroups, images: { csiDriver }, deletionProtection: false }] })
        .up();
      await eventually(async () => {
        const now = await lab.names("Machine", "plain");
        assert.deepEqual([now.length, now.filter((name) => before.includes(name))], [2, []]);
      }, 300);
      await lab.settled("plain", "app-md0", 2);
      const image = "jsonpath={.spec.template.spec.containers[0].image}";
      await eventually(async () =>
        assert.deepEqual(
          await inTenant("plain", "get", "daemonset/kubevirt-csi-node", "-n", "kube-system", "-o", image),
          [csiDriver],
        ),
      );
    });

    it("is destroyed, and leaves nothing of the tenant", async () => {
      const result = await stack.pulumi("destroy", "--yes", "--skip-preview", "--run-program");
      assert.equal(result.status, 0, result.output.slice(-6000));
      const kinds = [
        "Cluster",
        "KamajiControlPlane",
        "Machine",
        "KubevirtMachineTemplate",
        "TalosConfigTemplate",
        "ClusterResourceSet",
        "HelmRelease",
        "HelmRepository",
        "Deployment",
        "Secret",
        "DataVolume",
      ];
      await eventually(async () => {
        for (const kind of kinds) assert.deepEqual(await lab.names(kind, "plain"), [], kind);
      });
    });
  });

  describe("live tenants on v1beta1", () => {
    const pool = { minReplicas: 1, drainTimeout: "10m" };
    const tenants = [
      { name: "app", namespace: "vms", nodeGroups: { md0: pool } },
      { name: "app", namespace: "pve", ...proxmoxTenant({}, pool) },
    ];
    const namespaces = tenants.map(({ namespace }) => namespace);
    const fleetAt = (clusterApiVersion) => ({ platform: { ...platform, clusterApiVersion }, tenants });
    const settled = () => Promise.all(namespaces.map((namespace) => lab.settled(namespace, "app-md0", 1)));
    let stack;

    async function uids() {
      const kinds = [
        "Cluster",
        "KamajiControlPlane",
        "KubevirtCluster",
        "ProxmoxCluster",
        "ClusterResourceSet",
        "MachineDeployment",
        "MachineHealthCheck",
        "MachineSet",
        "Machine",
        "KubevirtMachineTemplate",
        "ProxmoxMachineTemplate",
        "TalosConfigTemplate",
        "Secret",
        "Deployment",
        "HelmRelease",
      ];
      const lists = await Promise.all(
        kinds.flatMap((kind) => namespaces.map((namespace) => lab.list(kind, namespace))),
      );
      return lists
        .flat()
        .map(({ kind, metadata }) => `${kind} ${metadata.namespace}/${metadata.name} ${metadata.uid}`)
        .sort();
    }

    it("get workers on KubeVirt and on Proxmox, the latter through the load balancer's address", async () => {
      stack = await lab.stack("moving");
      await stack.write(fleetAt("v1beta1")).up();
      await settled();
      const { ip } = (await lab.get("Service", "pve", "app")).status.loadBalancer.ingress[0];
      const [{ spec }] = await lab.list("TalosConfigTemplate", "pve");
      assert.equal(JSON.parse(spec.template.spec.data).machine.network.extraHostEntries[0].ip, ip);
      await eventually(async () =>
        assert.deepEqual(await inTenant("pve", "get", "storageclasses", "-o", "name"), [
          "storageclass.storage.k8s.io/fast",
        ]),
      );
    });

    it("move to v1beta2 with every UID kept and no new MachineSet", async () => {
      const before = await uids();
      assert.equal(before.filter((line) => line.startsWith("MachineSet ")).length, 2);
      await stack.write(fleetAt("v1beta2")).up();
      await settled();
      assert.deepEqual(await uids(), before);

      const state = await stack.state();
      assert.match(state, /kubernetes:cluster\.x-k8s\.io\/v1beta2:MachineDeployment/);
      assert.doesNotMatch(state, /"type": "kubernetes:(addons\.)?cluster\.x-k8s\.io\/v1beta1:/);
      const { spec } = await lab.get("MachineDeployment", "vms", "app-md0");
      assert.deepEqual([spec.replicas, spec.template.spec.deletion], [1, { nodeDrainTimeoutSeconds: 600 }]);
    });

    it("then show no change, even against the live objects", async () => {
      assert.deepEqual(await stack.changes("--refresh"), []);
    });
  });
});
