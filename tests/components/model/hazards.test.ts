import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ruleLinks } from "../../../components/base/checks/rules";
import { toYaml } from "../../../components/base/kubernetes/manifest";
import { validateFleet } from "../../../operations/common/validate";
import { diffOf, errorsOf } from "../../operations/diff/support";
import { check, fleetOf, only, otherSchematicID, poolFleet, refuses, render } from "../../support/fleets";
import { projectRoot } from "../../support/shared-data";
import { proxmoxPool, proxmoxTenant } from "./substrate/samples";

/** Each finding as `rule path`, with the path counted from the tenant or from its pool md0. */
const found = (fleet) =>
  check(fleet).problems.map(({ rule, path }) =>
    `${rule} ${path.replace(/^tenants\[0\]\.(nodeGroups\.md0\.?)?/, "")}`.trim(),
  );

const message = (fleet) => check(fleet).problems[0].message;

/** A test for each row of a name, a fleet and what is found in it. */
function finds(rows) {
  for (const [name, fleet, ...expected] of rows) it(name, () => assert.deepEqual(found(fleet), expected));
}

const generic = { platform: { profile: "generic" } };
const onProxmox = (pool) => fleetOf({ ...proxmoxTenant(), nodeGroups: { md0: proxmoxPool(pool) } });

describe("hazards", () => {
  describe("of size", () => {
    const apiServer = (settings) => fleetOf({ controlPlane: { apiServer: settings } });
    const ownType = { platform: { instanceTypes: { lean: { cpu: 1, memory: "900M" } } } };
    finds([
      ["a disk of 5Gi", poolFleet({ diskSize: "5Gi" }), "worker-disk diskSize"],
      ["a disk of 7G, which is less than 7Gi", poolFleet({ diskSize: "7G" }), "worker-disk diskSize"],
      ["a clone as small as its golden", poolFleet({ diskSize: "6Gi" }, { catalog: {} }), "worker-disk diskSize"],
      ["a disk of 7Gi", poolFleet({ diskSize: "7168Mi" }), "worker-disk-low diskSize"],
      ["nothing in a disk of 10Gi", poolFleet({ diskSize: "10Gi" })],
      [
        "a Proxmox template's disk",
        onProxmox({ proxmox: { templateDiskSize: "6Gi" } }),
        "worker-disk proxmox.templateDiskSize",
      ],
      ["nothing in a diskSize that Proxmox ignores", onProxmox({ diskSize: "5Gi" })],
      ["700Mi of memory", poolFleet({ resources: { cpu: 1, memory: "700Mi" } }), "worker-memory resources.memory"],
      ["the same on Proxmox", onProxmox({ resources: { cpu: 1, memory: "700Mi" } }), "worker-memory resources.memory"],
      ["an instance type of the platform", poolFleet({ instanceType: "lean" }, ownType), "worker-memory instanceType"],
      ["u1.micro", poolFleet({ instanceType: "u1.micro" }), "worker-memory-low instanceType"],
      ["nothing in u1.small", poolFleet({ instanceType: "u1.small" })],
      ...["nano", "small", "medium", "c1.small", "t1.medium"].map((resourcesPreset) => [
        `an API server of the preset ${resourcesPreset}`,
        apiServer({ resourcesPreset }),
        "apiserver-memory controlPlane.apiServer.resourcesPreset",
      ]),
      [
        "an API server of 1G",
        apiServer({ resources: { memory: "1G" } }),
        "apiserver-memory controlPlane.apiServer.resources.memory",
      ],
      [
        "nothing in a small preset with more memory",
        apiServer({ resourcesPreset: "small", resources: { memory: "2Gi" } }),
      ],
    ]);

    it("are not in any size that a message recommends", () => {
      const clone = { osImage: { builtin: {} } };
      for (const [pool, rest] of [
        [{ diskSize: "4Gi" }],
        [{ diskSize: "6Gi" }],
        [{ ...clone, diskSize: "5Gi" }, { catalog: {} }],
      ]) {
        const [, diskSize] = /at least (\w+)\./.exec(message(poolFleet(pool, rest)));
        assert.deepEqual(found(poolFleet({ ...pool, diskSize }, rest)), []);
      }
    });
  });

  describe("of GPU pools", () => {
    const gpus = [{ name: "nvidia.com/TU104GL_T4" }];
    const nvidia = { talos: { schematicID: "26124abcbd408be693df9fe852c80ef1e6cc178e34d7d7d8430a28d1130b4227" } };
    const kernelModules = [{ name: "nvidia" }];
    const spelt = (pool, ...names) =>
      poolFleet(
        { ...pool, talos: { alias: "own" } },
        {
          catalog: {
            images: [
              {
                alias: "own",
                version: "v1.13.6",
                schematic: { extensions: names.map((name) => `siderolabs/${name}`) },
              },
            ],
          },
        },
      );
    const operator = (valuesOverride, rest = {}) =>
      fleetOf({ addons: { gpuOperator: { enabled: true, valuesOverride } } }, rest);
    const patched = (pool: { talos?: object }, name = "nvidia") => ({
      ...pool,
      talos: { ...pool.talos, patches: [{ machine: { kernel: { modules: [{ name }] } } }] },
    });
    const own = (more = {}) => {
      const chart = { chart: "gpu-operator", repository: "https://charts.example.test", version: "1.0.0" };
      return fleetOf({ addons: { custom: { cards: { ...chart, ...more } } } });
    };
    const off = { enabled: false };
    const amd = { kernelModules: [{ name: "amdgpu" }] };
    const values = "gpu-operator-driver addons.gpuOperator.valuesOverride";
    finds([
      ["a GPU on the default schematic", poolFleet({ gpus }), "gpu-driver-missing gpus"],
      [
        "a GPU on the empty one",
        poolFleet({ gpus, osImage: { factory: { schematicID: otherSchematicID } } }),
        "gpu-driver-missing gpus",
      ],
      ["a GPU on a schematic of the catalog", spelt({ gpus }, "iscsi-tools"), "gpu-driver-missing gpus"],
      ["an instance type's GPU", poolFleet({ instanceType: "gn1.xlarge" }), "gpu-driver-missing instanceType"],
      ["modules that are listed", onProxmox({ kernelModules }), "gpu-driver-missing kernelModules"],
      ["nothing in a GPU on NVIDIA's image", poolFleet({ gpus, ...nvidia })],
      ["nothing in a schematic that is unknown", poolFleet({ gpus, talos: { schematicID: "a".repeat(64) } })],
      ["nothing in another vendor's GPU", poolFleet({ gpus: [{ name: "amd.com/MI210" }] })],
      ["nothing in a pool that wants no module", poolFleet({ gpus, kernelModules: [] })],
      [
        "a tenant's NVIDIA image on a plain pool",
        fleetOf({ ...nvidia, nodeGroups: { md0: {}, cards: { gpus } } }),
        "gpu-missing",
      ],
      ["the same on the pool that is implied", fleetOf(nvidia), "gpu-missing"],
      [
        "the same with another vendor's GPU",
        poolFleet({ ...nvidia, gpus: [{ name: "amd.com/MI210" }] }),
        "gpu-missing",
      ],
      [
        "the same in the catalog's words",
        spelt({}, "iscsi-tools", "nonfree-kmod-nvidia-lts", "nvidia-container-toolkit-lts"),
        "gpu-missing",
      ],
      ["the same on Proxmox", onProxmox(nvidia), "gpu-missing"],
      ["nothing where a VM template may have the card", onProxmox({ ...nvidia, kernelModules })],
      [
        "an instance type's GPU with no modules",
        poolFleet({ ...nvidia, instanceType: "gn1.xlarge" }),
        "gpu-driver-unloaded kernelModules",
      ],
      ["nothing once they are listed", poolFleet({ ...nvidia, instanceType: "gn1.xlarge", kernelModules })],
      ["nothing once a patch loads them", onProxmox(patched(nvidia))],
      ["modules that a patch loads", poolFleet(patched({})), "gpu-driver-missing talos.patches"],
      ["a driver with no toolkit", spelt({ gpus }, "nonfree-kmod-nvidia-lts"), "gpu-toolkit"],
      [
        "a toolkit of another branch",
        spelt({ gpus }, "nonfree-kmod-nvidia-lts", "nvidia-container-toolkit-production"),
        "gpu-toolkit",
      ],
      ["another vendor's module", poolFleet(amd), "module-missing kernelModules"],
      ["the same from a patch", onProxmox(patched({}, "i915")), "module-missing kernelModules"],
      ["nothing with its extension", spelt(amd, "amdgpu")],
      ["nothing with that extension's earlier name", spelt(amd, "amdgpu-firmware")],
      [
        "the operator as an addon of one's own",
        own({ values: { toolkit: off } }),
        "gpu-operator-driver addons.custom.cards.values.driver.enabled",
      ],
      ["nothing once it installs neither part", own({ values: { driver: off, toolkit: off } })],
      ["nothing where a Secret may say so", own({ valuesSecret: "cards" })],
      [
        "the operator's driver",
        operator({ "gpu-operator": { driver: { enabled: true } } }),
        `${values}.gpu-operator.driver.enabled`,
      ],
      [
        "its toolkit, on the generic profile",
        operator({ toolkit: { enabled: true } }, generic),
        `${values}.toolkit.enabled`,
      ],
    ]);

    it("are brought to a pool that runs by a patch or an addon, and not by another edit", () => {
      const refusals = (old: object, next: object) => errorsOf(diffOf(old, next)).length;
      assert.equal(refusals(poolFleet(), poolFleet(patched({}))), 1);
      assert.equal(refusals(poolFleet(patched({})), poolFleet({ ...patched({}), diskSize: "30Gi" })), 0);
      assert.equal(refusals(own({ values: { driver: off, toolkit: off } }), own()), 1);
    });

    it("are not in the operator's own values, on either profile", () => {
      for (const rest of [{}, generic]) {
        const { values } = only(render(operator({}, rest)), "HelmRelease", "acme-gpu-operator").spec;
        const { driver, toolkit } = values["gpu-operator"] ?? values;
        assert.deepEqual([driver.enabled, toolkit.enabled, found(operator({}, rest))], [false, false, []]);
      }
    });
  });

  describe("of ranges", () => {
    const pods = (range, nodeGroups, more = {}) =>
      fleetOf({ network: { pods: `172.28.0.0/${range}` }, nodeGroups, ...more });
    const services = (prefix, version, ...extraArgs) =>
      fleetOf({ version, network: { services: `10.32.0.0/${prefix}` }, controlPlane: { apiServer: { extraArgs } } });
    const [tooFew, tooMany] = ["pod-range network.pods", "service-range network.services"];
    const ownAddresses = { addons: { cilium: { valuesOverride: { cilium: { ipam: { mode: "cluster-pool" } } } } } };
    const dualWrite = (value) => `--feature-gates=DisableAllocatorDualWrite=${value}`;
    finds([
      ["12 Nodes in a /22", pods(22, { web: { maxReplicas: 12 } }), tooFew],
      ["a surge that does not fit", pods(22, { web: { maxReplicas: 3 } }), tooFew],
      ["pools that fit only one by one", pods(22, { a: { maxReplicas: 2 }, b: { maxReplicas: 1 } }), tooFew],
      ["the implied pool in a /20", pods(20, {}), tooFew],
      ["129 Nodes in the default range", poolFleet({ maxReplicas: 129 }), tooFew],
      ["nothing in a range that is just full", pods(22, { web: { maxReplicas: 3, maxSurge: "10%" } })],
      ["nothing in a surge that cannot be reached", pods(22, { web: { maxReplicas: 2, maxSurge: 9 } })],
      ["nothing where Cilium has addresses of its own", pods(22, { web: {} }, ownAddresses)],
      ["a /11 of Services on v1.33", services(11, "v1.33"), tooMany],
      ["the same on a patch of v1.31", services(11, "1.31.14"), tooMany],
      ["nothing in a /12", services(12, "v1.33")],
      ["nothing on v1.34", services(11, "v1.34")],
      ["nothing with the gate that lifts the limit", services(11, "v1.33", dualWrite(true))],
      ["v1.34 without that gate", services(11, "v1.34", dualWrite(false)), tooMany],
      ["nothing with kube: before the gate", services(11, "v1.33", "--feature-gates=kube:DisableAllocatorDualWrite=1")],
      ["v1.34 that emulates v1.33", services(11, "v1.34", "--emulated-version=1.33"), tooMany],
    ]);

    it("are not in the pod range that the message recommends", () => {
      const nodeGroups = { web: { maxReplicas: 12 } };
      assert.deepEqual(found(pods(/a \/(\d+) as network/.exec(message(pods(22, nodeGroups)))[1], nodeGroups)), []);
    });
  });

  describe("of addons", () => {
    const override = (addon, valuesOverride, rest = {}) =>
      fleetOf({ addons: { [addon]: { enabled: true, valuesOverride } } }, rest);
    const at = (path) => `values-override addons.${path.replace(".", ".valuesOverride.")}`;
    const proxied = (hosts, tenant = {}, more = {}) =>
      fleetOf({ ...tenant, addons: { ingressNginx: { enabled: true, hosts, ...more } } });
    const clash = (index) => `name-collision addons.ingressNginx.hosts[${index}]`;
    finds([
      ["values beside the chart's name", override("ingressNginx", { controller: {} }), at("ingressNginx.controller")],
      [
        "the same on an addon that is always on",
        fleetOf({ addons: { coredns: { valuesOverride: { replicaCount: 3 } } } }),
        at("coredns.replicaCount"),
      ],
      ["the chart's name twice", override("velero", { velero: { velero: {} } }), at("velero.velero.velero")],
      [
        "nothing in keys that a wrapper reads",
        override("monitoringAgents", { vmagent: {}, "fluent-bit": {}, global: {} }),
      ],
      [
        "nothing in either form on the generic profile",
        override("ingressNginx", { controller: {}, "ingress-nginx": {} }, generic),
      ],
      ["the addon's name there", override("certManager", { certManager: {} }, generic), at("certManager.certManager")],
      [
        "a wrapper's key there",
        override("gpuOperator", { kernelModuleConfig: {} }, generic),
        at("gpuOperator.kernelModuleConfig"),
      ],
      ["the API's host among the proxied ones", proxied(["www.example.net", "acme.lab.example.test"]), clash(1)],
      ["the same with a host of the tenant's own", proxied(["api.example.net"], { host: "api.example.net" }), clash(0)],
      [
        "the same with one of the API's extra names",
        proxied(["k8s.example.net"], { controlPlane: { exposure: { extraNames: ["k8s.example.net"] } } }),
        clash(0),
      ],
      ["nothing in a wildcard over it", proxied(["*.lab.example.test"])],
      ["nothing where no host is proxied", proxied(["acme.lab.example.test"], {}, { exposeMethod: "LoadBalancer" })],
    ]);

    it("show the right nesting", () => {
      assert.match(
        message(override("ingressNginx", { controller: {} })),
        /valuesOverride: \{ingress-nginx: \{controller: …\}\}/,
      );
      assert.match(message(override("fluxcd", { fluxcd: {} })), /valuesOverride: \{flux-instance: …\}/);
      for (const values of [{ "controller.kind": "a" }, { "ingress-nginx": { "controller.kind": "a" } }])
        assert.match(message(override("ingressNginx", values)), /: \{ingress-nginx: \{controller: \{kind: …\}\}\}/);
      assert.match(
        message(override("ingressNginx", { "controller.kind": "a" }, generic)),
        /valuesOverride: \{controller: \{kind: …\}\}/,
      );
    });
  });

  describe("are switched off", () => {
    const small = { nodeGroups: { md0: { diskSize: "5Gi", instanceType: "u1.micro" } } };

    it("by name, for one tenant", () => {
      const fleet = fleetOf({ ...small, ignoreRules: ["worker-disk", "worker-memory-low"] });
      fleet.tenants.push({ name: "other", namespace: "tenant-acme", ...small, ignoreRules: ["worker-disk"] });
      assert.deepEqual(found(fleet), ["worker-memory-low tenants[1].nodeGroups.md0.instanceType"]);
    });

    it("only by a name that is known", () => {
      refuses(fleetOf({ ignoreRules: ["worker-disc"] }), "tenants[0].ignoreRules[0]", /nearest one, worker-disk\./);
      refuses(fleetOf({ ignoreRules: ["unread-file"] }), "tenants[0].ignoreRules[0]", /or name a rule of docs/);
    });

    it("but not an error that shares the name", () => {
      const fleet = fleetOf({ host: "api.example.net", ignoreRules: ["name-collision"] });
      fleet.tenants.push({ ...fleet.tenants[0], name: "other" });
      refuses(fleet, "tenants[1].host", /also belongs to/);
    });

    it("on the platform, once every tenant has done so", () => {
      const constraint = { maxSkew: 1, topologyKey: "zone", whenUnsatisfiable: "ScheduleAnyway", minDomains: 2 };
      const fleet = fleetOf({ ignoreRules: ["spread"] }, { platform: { topologySpreadConstraints: [constraint] } });
      const dir = mkdtempSync(join(tmpdir(), "hazards-"));
      const strictly = () => {
        writeFileSync(join(dir, "fleet.yaml"), toYaml(fleet));
        return validateFleet(dir, { strict: true }).problems.map(({ severity, rule }) => `${severity} ${rule}`);
      };
      try {
        assert.deepEqual(strictly(), []);
        fleet.tenants.push({ name: "other", namespace: "tenant-acme" });
        assert.deepEqual(strictly(), ["error spread"]);
      } finally {
        rmSync(dir, { recursive: true });
      }
    });
  });

  it("give a reason that holds for the value, and a remedy that works", () => {
    assert.match(message(poolFleet({ diskSize: "7G" })), /a disk below 7Gi leaves them no margin/);
    const ingressNginx = { enabled: true, valuesOverride: { "nginx-ingress": { controller: {} } } };
    assert.match(message(fleetOf({ addons: { ingressNginx } })), /Write valuesOverride: \{ingress-nginx: …\}/);
  });

  it("end with a link, to a section that cites its source", () => {
    assert.match(message(poolFleet({ diskSize: "5Gi" })), / See docs\/reference\/hazards\.md#worker-disk$/);
    for (const [rule, link] of ruleLinks) {
      const sections = readFileSync(join(projectRoot, link.split("#")[0]), "utf8").split(/^#+ /m);
      const section = sections.find((text) => text.startsWith(`${rule}\n`));
      assert.ok(section, link);
      if (link.startsWith("docs/reference/hazards.md")) assert.match(section, /https:\/\//, link);
    }
  });

  it("are in none of the example fleets", () => {
    const stacks = readdirSync(join(projectRoot, "stacks"), { withFileTypes: true }).filter((it) => it.isDirectory());
    assert.ok(stacks.length > 0);
    for (const { name } of stacks)
      assert.ok(validateFleet(join(projectRoot, "stacks", name), { strict: true }).fleet, name);
  });
});
