import assert from "node:assert/strict";
import { loadAll } from "js-yaml";
import { deepMerge } from "../../components/base/values/data";
import { renderFleet } from "../../components/model/fleet/render";
import { tenantManifests } from "../../components/model/tenant/manifests";
import {
  airGap,
  combinations,
  everyAddon,
  generic,
  proxmoxPool,
  proxmoxTenant,
  storageInside,
} from "../components/model/substrate/samples";
import { standIns } from "../oracle/cases";
import { golden, resolved } from "../support/fleets";
import { describeWith } from "../support/shared-data";
import { admitStrictly, validateMachineConfig } from "./support/judges";
import { useLab } from "./support/lab";
import { useOperator } from "./support/operator";
import { eventually } from "./support/run";
import { sequence } from "./support/sequence";

const registries = { mirrors: { "docker.io": { endpoints: ["https://cache.example.test"] } } };
const olderTalos = { version: "v1.33", talos: { version: "v1.11.6" } };

/** Every option that a profile or a substrate writes in a way of its own. */
const samples = {
  kubevirt: {
    pool: { roles: ["ingress-nginx"], drainTimeout: "1h", maxUnhealthy: 2, osImage: { factory: {} } },
    tenant: {
      addons: { ingressNginx: { hosts: ["shop.example.test"] } },
      nodeGroups: { clone: { gpus: [{ name: "nvidia.com/L40S" }] }, older: olderTalos },
    },
  },
  proxmox: {
    tenant: {
      proxmox: { allowedNodes: ["pve-1"], insecure: true },
      nodeGroups: {
        odd: proxmoxPool({
          ...olderTalos,
          resources: { cpu: "1500m", memory: "8G" },
          proxmox: { full: true, storage: "ceph", pool: "tenants", network: { vlan: 12, mtu: 9000 } },
        }),
      },
    },
  },
};

const distinct = (objects) => [...new Map(objects.map((object) => [JSON.stringify(object), object])).values()];

/** A profile's objects on both API versions and both substrates, with and without an air gap. */
function sampleObjects(wanted) {
  const platforms = [
    { storageClasses: ["fast", "slow"], registries },
    { airGap, registries },
    { airGap: { ...airGap, timeServers: ["10.0.0.3"] } },
  ];
  const objects = combinations
    .filter(({ profile }) => profile === wanted)
    .flatMap(({ profile, substrate, fleet: fleetWith }) =>
      platforms.flatMap((platform) => {
        const { pool, tenant } = samples[substrate];
        const withAddons = deepMerge({ addons: everyAddon(profile, substrate) }, tenant);
        const fleet = resolved(fleetWith({ pool, tenant: withAddons, platform }));
        const own = tenantManifests(fleet.tenants[0].tenant, standIns.tokens, standIns.join);
        const sendsStorage = profile === "generic" || substrate === "proxmox";
        return [...renderFleet({ ...fleet, tenants: [] }), ...own, ...(sendsStorage ? storageInside(own) : [])];
      }),
    );
  return distinct(objects);
}

describe("a management cluster without Cozystack", function () {
  const lab = useLab(this, { profile: "generic", tenantApis: 3 });
  const operator = useOperator(lab);

  async function kubectl(...args) {
    const result = await lab.kubectl(args);
    assert.equal(result.status, 0, result.output);
    return result.stdout.trim();
  }

  it("has the real Cluster API, and no CRD of Cozystack's", async () => {
    const names = await kubectl("get", "crds", "-o", "name");
    assert.match(names, /machinedrainrules\.cluster\.x-k8s\.io/);
    assert.doesNotMatch(names, /cozystack|cilium|edp\.epam/);
  });

  describe("a fleet on both substrates, behind an air gap, with only the documented rights", () => {
    // Only the setting shows that these hosts are not public.
    const ownHosts = { registry: "registry.acme.org/fleet", imageFactoryURL: "https://factory.acme.org" };
    const md0 = { minReplicas: 1, drainTimeout: "10m", roles: ["ingress-nginx"] };
    const tenant = (namespace, keys) => ({ name: "app", namespace, deletionProtection: false, ...keys });
    const onProxmox = (more = {}, pool = {}) => tenant("pve", proxmoxTenant(more, { ...md0, ...pool }));
    const onKubevirt = (more = {}) =>
      tenant("vms", { addons: everyAddon("generic", "kubevirt"), nodeGroups: { md0 }, ...more });
    const fleetOn = (clusterApiVersion, tenants = [onProxmox(), onKubevirt()]) => ({
      platform: {
        ...generic,
        clusterApiVersion,
        airGap: ownHosts,
        createNamespaces: true,
        storageClasses: ["replicated"],
      },
      // Apart from the samples' golden below, as this one outlives the stack.
      catalog: { namespace: "goldens", images: [golden()] },
      tenants,
    });
    const settled = (...namespaces) => Promise.all(namespaces.map((namespace) => lab.settled(namespace, "app-md0", 1)));
    let stack;
    const test = sequence();

    async function inTenant(namespace, kinds, output = "name") {
      const kubeconfig = await lab.sandbox.tenantKubeconfig(namespace, "app");
      return (await kubectl("--kubeconfig", kubeconfig, "get", kinds, "-n", "kube-system", "-o", output)).split("\n");
    }

    /** Of everything that the tenants have, or that Cluster API makes for them. */
    async function uids() {
      const kinds = [
        ...["Cluster", "MachineDeployment", "MachineHealthCheck", "MachineSet", "Machine", "ClusterResourceSet"],
        ...["KubevirtCluster", "KubevirtMachineTemplate", "ProxmoxCluster", "ProxmoxMachineTemplate", "DataVolume"],
        ...["KamajiControlPlane", "TalosConfigTemplate", "Certificate", "Secret", "Deployment"],
        ...["HelmRelease", "HelmRepository"],
      ];
      return (await Promise.all(kinds.map((kind) => lab.list(kind))))
        .flat()
        .filter(({ metadata }) => ["pve", "vms", "new"].includes(metadata.namespace))
        .map(({ kind, metadata }) => `${kind} ${metadata.namespace}/${metadata.name} ${metadata.uid}`)
        .sort();
    }

    test.step("deploys on v1beta1, and workers on Proxmox join through the load balancer's address", async () => {
      stack = await operator.stack("anywhere");
      await stack.write(fleetOn("v1beta1")).up();
      await settled("pve", "vms");
      const { ip } = (await lab.get("Service", "pve", "app")).status.loadBalancer.ingress[0];
      const [{ spec }] = await lab.list("TalosConfigTemplate", "pve");
      assert.equal(loadAll(spec.template.spec.data)[0].machine.network.extraHostEntries[0].ip, ip);
    });

    test.step("gets each substrate's storage plugin and classes inside its tenant", async () => {
      const expected = {
        pve: ["csi.proxmox.sinextra.dev", "proxmox-csi-node", "fast"],
        vms: ["csi.kubevirt.io", "kubevirt-csi-node", "kubevirt", "replicated"],
      };
      for (const [namespace, names] of Object.entries(expected)) {
        await eventually(async () => {
          const found = await inTenant(namespace, "csidrivers,daemonsets,storageclasses");
          assert.deepEqual(
            found.map((name) => name.split("/")[1]),
            names,
          );
        });
      }
    });

    test.step("has a plan that tells a roll from a move of API version, and finds the one public image", async () => {
      const addons = { coredns: { valuesOverride: { image: { repository: "quay.io/stray/coredns" } } } };
      stack.write(fleetOn("v1beta2", [onProxmox({ addons }, { resources: { memory: "8Gi" } }), onKubevirt()]));
      const result = await stack.cli("plan", "--stack", stack.name, "--json");
      assert.equal(result.status, 0, result.output.slice(0, 6000));
      const { tenants, problems } = JSON.parse(result.stdout);

      // The engine itself remarks that a test's project has no package.json.
      const found = problems.filter(({ source }) => source !== "preview");
      assert.equal(found.length, 1, JSON.stringify(found, null, 1));
      assert.match(found[0].rule, /air-gap$/);
      assert.match(found[0].message, /pve\/app-coredns: "quay.io" is public/);
      const [pve, vms] = tenants.map(({ pools }) => pools[0]);
      assert.deepEqual(
        [pve.action, pve.vms.names, pve.extra.memory, pve.causes.at(-1)],
        [
          "rolled",
          await lab.names("Machine", "pve"),
          8 * 2 ** 30,
          { field: "resources.memory", from: "4Gi", to: "8Gi" },
        ],
      );
      const actions = [...tenants, vms, ...tenants[1].objects, ...vms.objects].map(({ action }) => action);
      assert.deepEqual([[...new Set(actions)], vms.causes], [["changed"], []]);
    });

    test.step("moves to v1beta2 with every UID kept and no new MachineSet", async () => {
      const before = await uids();
      assert.equal(before.filter((line) => line.startsWith("MachineSet ")).length, 2);
      await stack.write(fleetOn("v1beta2")).up();
      await settled("pve", "vms");
      assert.deepEqual(await uids(), before);

      const inState = (await stack.state()).match(/(?<="type": ?"kubernetes:(addons\.)?cluster\.x-k8s\.io\/)\w+/g);
      assert.deepEqual([...new Set(inState)], ["v1beta2"]);
      const { spec } = await lab.get("MachineDeployment", "vms", "app-md0");
      assert.deepEqual([spec.replicas, spec.template.spec.deletion], [1, { nodeDrainTimeoutSeconds: 600 }]);
    });

    test.step("rolls on both substrates, updates a plugin in place, and takes a new tenant", async () => {
      const before = await lab.names("Machine");
      const csiDriver = "registry.acme.org/csi:v2";
      const tenants = [
        onProxmox({}, { resources: { memory: "8Gi" } }),
        onKubevirt({ images: { csiDriver }, nodeGroups: { md0: { ...md0, instanceType: "u1.large" } } }),
        tenant("new", { nodeGroups: { md0 } }),
      ];
      await stack.write(fleetOn(undefined, tenants)).up();
      await eventually(async () => {
        const now = await lab.names("Machine");
        assert.deepEqual([now.length, now.filter((name) => before.includes(name))], [3, []]);
      }, 600);
      await settled("pve", "vms", "new");
      const image = "jsonpath={.spec.template.spec.containers[0].image}";
      await eventually(async () =>
        assert.deepEqual(await inTenant("vms", "daemonset/kubevirt-csi-node", image), [csiDriver]),
      );
    });

    test.step("then shows no change, even against the live objects", async () => {
      assert.deepEqual(await stack.changes("--refresh"), []);
    });

    test.step("is destroyed, and leaves nothing of its tenants", async () => {
      const result = await stack.pulumi("destroy", "--yes", "--skip-preview", "--run-program");
      assert.equal(result.status, 0, result.output.slice(-6000));
      await eventually(async () => assert.deepEqual(await uids(), []));
    });
  });

  describeWith("crds", "the API server with the real CRDs", () => {
    let objects;

    before(async () => {
      // This cluster serves neither of these two in the form that Cozystack has.
      const served = ({ kind }) => !["KamajiControlPlane", "WorkloadMonitor"].includes(kind);
      objects = distinct([...sampleObjects("generic"), ...sampleObjects("cozystack").filter(served)]);
      const existing = await lab.names("Namespace");
      const needed = new Set(objects.flatMap(({ metadata }) => metadata.namespace ?? []));
      const missing = [...needed].filter((name) => !existing.includes(name));
      await lab.create(...missing.map((name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } })));
    });

    it("admits every object of both profiles, API versions and substrates under strict validation", async () => {
      assert.ok(lab.sandbox.parts.realCrds);
      const result = await admitStrictly(lab, objects);
      assert.equal(result.status, 0, result.stderr.slice(0, 4000));
      assert.equal(result.stdout.trim().split("\n").length, objects.length);
    });

    it("would refuse a Proxmox VM whose memory is rounded only to whole MiB", async () => {
      const template = structuredClone(objects.find(({ spec }) => spec?.template?.spec?.memoryMiB === 7632));
      template.spec.template.spec.memoryMiB = 7630;
      assert.match((await admitStrictly(lab, [template])).stderr, /multiple of 8/);
    });
  });

  describe("talosctl validate --strict", () => {
    it("accepts every machine config, on both profiles and both substrates", async () => {
      const templates = ["generic", "cozystack"]
        .flatMap(sampleObjects)
        .filter(({ kind }) => kind === "TalosConfigTemplate");
      const texts = new Set(templates.map(({ spec }) => spec.template.spec.data));
      assert.equal(texts.size, 30);
      for (const text of texts) {
        const result = await validateMachineConfig(lab, text);
        assert.equal(result.status, 0, result.output + text);
      }
    });
  });
});
