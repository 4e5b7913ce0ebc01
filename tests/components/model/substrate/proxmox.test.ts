import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { load } from "js-yaml";
import { Report } from "../../../../components/base/checks/problems";
import { builtFrom } from "../../../../components/model/pool/built-from";
import { stampFor } from "../../../../components/model/pool/resolve";
import { templateNames } from "../../../../components/model/pool/templates";
import { check, fleetOf, only, poolFleet, refuses, render, resolved } from "../../../support/fleets";
import { generic, machineConfig, proxmoxTenant, storageInside } from "./samples";

const fleet = (tenant = {}, pool = {}, rest = {}) => fleetOf(proxmoxTenant(tenant, pool), rest);
const poolOf = (...parts) => resolved(fleet(...parts)).tenants[0].tenant.pools[0];
const namesOf = (objects, kind) => objects.filter((o) => o.kind === kind).map(({ metadata }) => metadata.name);

describe("a tenant on Proxmox", () => {
  it("has a cluster that the provider manages, behind a load balancer", () => {
    const objects = render(fleet());
    const { metadata, spec } = only(objects, "ProxmoxCluster");
    assert.equal(metadata.annotations, undefined);
    assert.deepEqual(spec, {
      externalManagedControlPlane: true,
      dnsServers: ["10.0.0.2"],
      ipv4Config: { addresses: ["10.0.0.10-10.0.0.50"], gateway: "10.0.0.1", prefix: 24 },
    });
    assert.equal(only(objects, "KamajiControlPlane").spec.network.serviceType, "LoadBalancer");
    assert.equal(only(objects, "WorkloadMonitor", "acme-md0").spec.minReplicas, undefined);
  });

  it("has nothing of KubeVirt's on either profile", () => {
    for (const platform of [{}, generic]) {
      const objects = render(fleet({}, {}, { platform, catalog: { managed: false } }));
      // Cozystack's charts carry the word in their artifacts' names.
      const text = JSON.stringify(objects).replaceAll("application-kubevirt-kubernetes", "");
      assert.doesNotMatch(text, /kubevirt/i);
      assert.deepEqual(namesOf(objects, "Deployment"), [
        "acme-cluster-autoscaler",
        "acme-pccm",
        "acme-pcsi-controller",
      ]);
      assert.ok(!namesOf(objects, "HelmRelease").includes("acme-csi"));
      assert.equal(JSON.stringify(only(objects, "HelmRelease", "acme-cilium")).includes("MTU"), false);
    }
  });

  it("rounds a VM up to whole cores and to what the provider takes as memory", () => {
    const pool = {
      resources: { cpu: "1500m", memory: "8G" },
      proxmox: { templateTags: ["v1.13", "talos"], network: { vlan: 12 } },
    };
    assert.deepEqual(only(render(fleet({}, pool)), "ProxmoxMachineTemplate").spec.template.spec, {
      templateSelector: { matchTags: ["talos", "v1.13"] },
      full: false,
      numSockets: 1,
      numCores: 2,
      memoryMiB: 7632,
      network: { default: { bridge: "vmbr0", model: "virtio", vlan: 12 } },
      checks: { skipQemuGuestAgent: true, skipCloudInitStatus: true },
    });
  });

  it("gives workers the pool's resolvers or else the cluster's, and an external cloud provider", () => {
    const machineOf = (pool) =>
      machineConfig(render(fleet({}, pool, { platform: { resolver: "10.96.0.10" } })))[0].machine;
    assert.deepEqual(machineOf({}).network.nameservers, ["10.0.0.2"]);
    assert.deepEqual(machineOf({ proxmox: { dnsServers: ["10.0.0.9"] } }).network.nameservers, ["10.0.0.9"]);
    assert.deepEqual(machineOf({}).kubelet.extraArgs, { "cloud-provider": "external" });
  });

  it("is stamped with the installer alone", () => {
    const workerDefaults = {
      clone: true,
      imageFactoryURL: "https://f.example.test",
      installerRepository: "r.example.test/i/",
    };
    const pool = poolOf({}, {}, { platform: { workerDefaults }, catalog: {} });
    assert.deepEqual(stampFor(pool, new Report()), { clone: false, installerRepository: "r.example.test/i" });
    assert.match(pool.installerImage, /^r\.example\.test\/i\/[0-9a-f]{64}:v1\.13\.6$/);
  });

  it("gets mirrors in the form that its Talos version reads", () => {
    const platform = { registries: { mirrors: { "docker.io": { endpoints: ["https://m.example.test"] } } } };
    const configAt = (version) =>
      machineConfig(render(fleet({ version: "v1.33", talos: { version } }, {}, { platform })));
    const [older, newer] = [configAt("v1.11.6"), configAt("v1.12.0")];
    assert.deepEqual([older.length, Object.keys(older[0].machine.registries.mirrors)], [1, ["docker.io"]]);
    assert.deepEqual([newer[0].machine.registries, newer[1].kind], [undefined, "RegistryMirrorConfig"]);
  });

  it("names each input that replaces its workers", () => {
    const full = { proxmox: { full: true } };
    const edits = {
      "resources.cpu": { resources: { cpu: 4 } },
      "resources.memory": { resources: { memory: "8Gi" } },
      "proxmox.templateTags": { proxmox: { templateTags: ["other"] } },
      "proxmox.full": { proxmox: { full: false } },
      "proxmox.storage": { proxmox: { storage: "ceph" } },
      "proxmox.pool": { proxmox: { pool: "tenants" } },
      "proxmox.network.bridge": { proxmox: { network: { bridge: "vmbr1" } } },
      "proxmox.network.vlan": { proxmox: { network: { vlan: 7 } } },
      "proxmox.network.mtu": { proxmox: { network: { mtu: 9000 } } },
      "proxmox.dnsServers": { proxmox: { dnsServers: ["10.0.0.9"] } },
    };
    const before = poolOf({}, full);
    for (const [key, edit] of Object.entries(edits)) {
      const after = poolOf({ nodeGroups: { md0: edit } }, full);
      assert.notEqual(templateNames(after).fingerprint, templateNames(before).fingerprint, key);
      assert.notEqual(builtFrom(after)[key], builtFrom(before)[key], key);
    }
  });

  it("keeps its workers when fields change that never reach the VM", () => {
    const after = poolOf(
      { proxmox: { insecure: true } },
      { diskSize: "90Gi", storageClass: "x", instanceType: "u1.large" },
    );
    assert.deepEqual([templateNames(after), builtFrom(after)], [templateNames(poolOf()), builtFrom(poolOf())]);
  });

  it("keeps the template names that it was released with", () => {
    const { machine, config } = templateNames(poolOf());
    assert.deepEqual([machine, config], ["acme-md0-2f310f3117", "acme-md0-853d22ba67"]);
  });

  describe("its storage", () => {
    const storageClasses = [
      { name: "fast", storage: "local-zfs", fstype: "xfs", ssd: true },
      { name: "kept", storage: "ceph", reclaimPolicy: "Retain" },
    ];
    const classes = (more) =>
      storageInside(render(fleet({ ...more, proxmox: { csi: { storageClasses } } }))).filter(
        ({ kind }) => kind === "StorageClass",
      );
    const defaults = (more) => classes(more).map(({ metadata }) => Object.values(metadata.annotations)[0]);

    it("has the classes that were asked for, and one default", () => {
      const [fast, kept] = classes({});
      assert.deepEqual(fast.parameters, { storage: "local-zfs", "csi.storage.k8s.io/fstype": "xfs", ssd: "true" });
      assert.deepEqual([fast.reclaimPolicy, kept.reclaimPolicy], ["Delete", "Retain"]);
      assert.deepEqual(
        [defaults({}), defaults({ storageClass: "kept" })],
        [
          ["true", "false"],
          ["false", "true"],
        ],
      );
    });

    it("sends no Secret or its name into the tenant", () => {
      assert.doesNotMatch(JSON.stringify(storageInside(render(fleet()))), /secret|pve-csi/i);
    });

    it("can be turned off", () => {
      const objects = render(fleet({ proxmox: { csi: { enabled: false, credentialsSecretName: "" } } }));
      assert.doesNotMatch(objects.map(({ metadata }) => metadata.name).join(), /csi|storage/);
    });
  });

  describe("its controllers' config", () => {
    let dir;
    beforeEach(() => (dir = mkdtempSync(join(tmpdir(), "proxmox-"))));
    afterEach(() => rmSync(dir, { recursive: true }));

    const secret = {
      url: "https://pve.example.test:8006/api2/json\n",
      region: "it's: {odd} $(x) %s",
      token_id: "t@pve!a",
      token_secret: "hush",
    };

    /** Runs the init container's command on a folder that stands for the Secret. */
    function written(deployment, tenant = {}, keys = secret) {
      for (const [key, value] of Object.entries(keys)) writeFileSync(join(dir, key), value);
      const { initContainers } = only(render(fleet(tenant)), "Deployment", deployment).spec.template.spec;
      const [shell, flag, script, , , ...rest] = initContainers.at(-1).command;
      const file = join(dir, "config.yaml");
      const { status, stderr } = spawnSync(shell, [flag, script, dir, file, ...rest], { encoding: "utf8" });
      return status === 0 ? load(readFileSync(file, "utf8")) : stderr;
    }

    it("keeps the Secret's text as text, and only points at the token", () => {
      assert.deepEqual(written("acme-pccm", { proxmox: { insecure: true } }), {
        features: { provider: "capmox" },
        clusters: [
          {
            url: secret.url.trim(),
            region: secret.region,
            insecure: true,
            token_id_file: join(dir, "token_id"),
            token_secret_file: join(dir, "token_secret"),
          },
        ],
      });
    });

    it("says which key the Secret lacks", () => {
      assert.match(written("acme-pccm", {}, { ...secret, region: "" }), /has no region/);
    });

    it("tells the volumes of two tenants of one name apart", () => {
      const ids = ["tenant-acme", "other"].map(
        (namespace) => written("acme-pcsi-controller", { namespace }).features.controllerVmID,
      );
      // Existing volumes are named after these.
      assert.deepEqual(ids, [848323335, 205164980]);
    });
  });

  describe("is refused", () => {
    const own = (proxmox) => ({ proxmox });
    const tenantCases = [
      ["proxmox.ipv4Config.addresses", own({ ipv4Config: { addresses: [] } }), /needs this field/],
      ["proxmox.ipv4Config.addresses[0]", own({ ipv4Config: { addresses: ["10.0.0.9-10.0.0.5"] } }), /not a set/],
      ["proxmox.ipv4Config.addresses[0]", own({ ipv4Config: { addresses: ["10.0.0.0/23"] } }), /outside the gateway's/],
      ["proxmox.ipv4Config.addresses[0]", { network: { pods: "10.0.0.0/16" } }, /overlaps network.pods/],
      ["proxmox.ipv4Config.gateway", own({ ipv4Config: { gateway: "" } }), /needs this field/],
      ["proxmox.ipv4Config.gateway", own({ ipv4Config: { gateway: "gw" } }), /not an IPv4 address/],
      ["proxmox.dnsServers", own({ dnsServers: [] }), /needs this field/],
      ["proxmox.dnsServers[0]", own({ dnsServers: ["dns.example.test"] }), /not an IP address/],
      ["proxmox.ccm.credentialsSecretName", own({ ccm: { credentialsSecretName: "" } }), /startup taint/],
      ["proxmox.csi.credentialsSecretName", own({ csi: { credentialsSecretName: "" } }), /csi.enabled: false/],
      ["deleteVolumes", { deleteVolumes: true }, /cannot reach volumes/],
      ["addons.ingressNginx.exposeMethod", { addons: { ingressNginx: { enabled: true } } }, /Proxied/],
      ["addons.monitoringAgents.enabled", { addons: { monitoringAgents: { enabled: true } } }, /cannot reach/],
    ];
    for (const [path, tenant, message] of tenantCases) {
      it(`at ${path}: ${message.source}`, () => void refuses(fleet(tenant), `tenants[0].${path}`, message));
    }

    const poolCases = [
      ["substrate", { substrate: "kubevirt" }, /one substrate/],
      ["osImage", { osImage: { builtin: {} } }, /not the disk/],
      ["image", { image: { factory: {} } }, /not the disk/],
      ["gpus", { gpus: [{ name: "nvidia.com/L40S" }] }, /only on KubeVirt/],
      ["logSerialConsole", { logSerialConsole: true }, /only on KubeVirt/],
      ["podCpuLimit", { podCpuLimit: 0 }, /only on KubeVirt/],
      ["podCpuRequest", { podCpuRequest: 1 }, /only on KubeVirt/],
      ["resources.cpu", { resources: { cpu: "" } }, /no instance types/],
      ["resources.memory", { resources: { memory: "" } }, /no instance types/],
      ["proxmox.templateTags", own({ templateTags: [] }), /needs this field/],
      ["proxmox.templateTags[1]", own({ templateTags: ["a", "a"] }), /twice/],
      ["proxmox.network.bridge", own({ network: { bridge: "" } }), /needs this field/],
      ["proxmox.network.mtu", own({ network: { mtu: 1000 } }), /at least 1280/],
      ["proxmox.storage", own({ storage: "ceph" }), /full: true/],
    ];
    for (const [path, pool, message] of poolCases) {
      it(`at a pool's ${path}`, () => void refuses(fleet({}, pool), `tenants[0].nodeGroups.md0.${path}`, message));
    }

    it("with everything that is missing, at once", () => {
      assert.equal(check(fleetOf({ substrate: "proxmox" })).problems.length, 9);
    });

    it("when its settings are given without the substrate", () => {
      refuses(fleetOf({ proxmox: proxmoxTenant().proxmox }), "tenants[0].proxmox", /substrate: proxmox/);
      refuses(poolFleet(own({ templateTags: ["a"] })), "tenants[0].nodeGroups.md0.proxmox", /substrate: proxmox/);
    });

    it("under an unknown substrate", () =>
      void refuses(fleetOf({ substrate: "vmware" }), "tenants[0].substrate", /kubevirt, proxmox/));
  });

  it("is warned when its pools can outgrow its addresses", () => {
    const ipv4Config = { addresses: ["10.0.0.16/30", "10.0.0.18-10.0.0.21", "10.0.0.17"] };
    const warnings = (maxReplicas) => check(fleet({ proxmox: { ipv4Config } }, { maxReplicas })).problems;
    assert.deepEqual(warnings(6), []);
    const [{ severity, path, message }] = warnings(7);
    assert.deepEqual([severity, path], ["warning", "tenants[0].proxmox.ipv4Config.addresses"]);
    assert.match(message, /7 workers, and only 6/);
  });

  it("is warned when it has some of another tenant's addresses on the same network", () => {
    function beside(addresses, network = {}) {
      const both = fleet();
      const second = proxmoxTenant({ proxmox: { ipv4Config: { addresses } } }, { proxmox: { network } });
      both.tenants.push({ name: "on-kubevirt", namespace: "other" }, { name: "beta", namespace: "other", ...second });
      return check(both).problems;
    }
    const [{ severity, path, message }, ...rest] = beside(["10.0.0.100-10.0.0.120", "10.0.0.50-10.0.0.60"]);
    assert.deepEqual([severity, path, rest], ["warning", "tenants[2].proxmox.ipv4Config.addresses[1]", []]);
    assert.match(message, /tenant tenant-acme\/acme on vmbr0/);
    assert.deepEqual([beside(["10.0.0.51-10.0.0.70"]), beside(["10.0.0.0/24"], { vlan: 7 })], [[], []]);
  });

  it("is warned that nothing serves its ingress's load balancer", () => {
    const { problems } = check(fleet({ addons: { ingressNginx: { enabled: true, exposeMethod: "LoadBalancer" } } }));
    assert.deepEqual(
      problems.map(({ severity, rule }) => [severity, rule]),
      [["warning", "no-load-balancer"]],
    );
  });
});
