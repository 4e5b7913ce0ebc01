import assert from "node:assert/strict";
import { rootCertificates } from "node:tls";
import { loadAll } from "js-yaml";
import { Report } from "../../../../components/base/checks/problems";
import { configFacts } from "../../../../components/model/pool/config-facts";
import { resolvePool } from "../../../../components/model/pool/resolve";
import {
  check,
  fleetOf,
  golden,
  goldenNamed,
  only,
  poolFleet,
  refuses,
  render,
  resolved,
  schematicID,
} from "../../../support/fleets";

const at = "tenants[0].nodeGroups.md0";
const documentsOf = (fleet) => loadAll(only(render(fleet), "TalosConfigTemplate").spec.template.spec.data);
const diskOf = (fleet) =>
  only(render(fleet), "KubevirtMachineTemplate").spec.template.spec.virtualMachineTemplate.spec.dataVolumeTemplates[0];
const warningsOf = (fleet) => check(fleet).problems.map(({ severity, rule }) => `${severity} ${rule}`);

describe("a pool is refused", () => {
  const cases = [
    ["min above max", { minReplicas: 11 }, ".minReplicas", /11 is above maxReplicas, 10/],
    ["a negative bound", { minReplicas: -1 }, ".minReplicas", /-1 is too small\. Give at least 0/],
    [
      "fractional cores",
      { resources: { cpu: "1500m", memory: "4Gi" } },
      ".resources.cpu",
      /"1500m" is not whole cores/,
    ],
    ["a negative disk", { diskSize: "-20Gi" }, ".diskSize", /above zero/],
    ["a disk that cannot hold Talos", { diskSize: "4Gi" }, ".diskSize", /4Gi is too small.*at least 10Gi/],
    ["a disk with no unit", { diskSize: 20 }, ".diskSize", /20 is too small/],
    [
      "a startup timeout that is no duration",
      { nodeStartupTimeout: "soon" },
      ".nodeStartupTimeout",
      /"soon" is not a duration/,
    ],
    ["a startup timeout under 30s", { nodeStartupTimeout: "10s" }, ".nodeStartupTimeout", /at least 30s/],
    ["a drain timeout in days", { drainTimeout: "1d" }, ".drainTimeout", /not a duration/],
    ["a surge above 100%", { maxSurge: "200%" }, ".maxSurge", /up to 100%/],
    ["an unavailable share above 100%", { maxUnavailable: "101%" }, ".maxUnavailable", /up to 100%/],
    ["a negative number unavailable", { maxUnavailable: -1 }, ".maxUnavailable", /not a count or a percentage/],
    ["no room to roll", { maxSurge: 0, maxUnavailable: 0 }, ".maxUnavailable", /0, and maxSurge is 0.*Raise one/],
    ["no room to roll, in percent", { maxSurge: "0%", maxUnavailable: "0" }, ".maxUnavailable", /maxSurge is "0%"/],
    ["a VM too small for its reservations", { instanceType: "u1.nano" }, ".kubelet", /leaving nothing for pods/],
    ["a misspelt instance type", { instanceType: "u1.lagre" }, ".instanceType", /nearest is u1\.large/],
    ["a repeated role", { roles: ["a", "a"] }, ".roles[1]", /listed twice/],
    ["a repeated module", { kernelModules: [{ name: "zfs" }, { name: "zfs" }] }, ".kernelModules[1]", /listed twice/],
    ["both names for its image", { image: { factory: {} }, osImage: { factory: {} } }, ".image", /Keep osImage/],
    [
      "a schematic with a line break",
      { talos: { schematicID: `${schematicID}\n` } },
      ".talos.schematicID",
      /64 lower-case hex/,
    ],
    ["a Talos version without its patch", { talos: { version: "v1.13" } }, ".talos.version", /all three numbers/],
    [
      "an installer with a tag",
      { talos: { installerRepository: "r.test/installer:v1" } },
      ".talos.installerRepository",
      /no scheme, tag/,
    ],
    [
      "its own Talos being too old",
      { osImage: { factory: { version: "v1.11.6" } } },
      "",
      /Talos v1\.11\.6 supports Kubernetes v1\.29 to v1\.34/,
    ],
    ["a Talos that cannot load the config", { talos: { version: "v1.8.4" } }, "", /Use v1\.9 or later/],
    ["a kubelet four minors behind", { version: "v1.31" }, ".version", /4 minors behind/],
  ];
  for (const [why, pool, path, message] of cases)
    it(`for ${why}`, () => void refuses(poolFleet(pool), at + path, message));

  it("for a kubelet ahead of its control plane", () => {
    refuses(
      poolFleet({ version: "v1.35" }, {}, { version: "v1.34" }),
      `${at}.version`,
      /Upgrade the control plane first/,
    );
  });

  it("for a name that is no DNS label, or too long with its cluster's", () => {
    refuses(fleetOf({ nodeGroups: { Big_Pool: {} } }), "tenants[0].nodeGroups.Big_Pool", /not a DNS label/);
    refuses(
      fleetOf({ nodeGroups: { ["p".repeat(59)]: {} } }),
      `tenants[0].nodeGroups.${"p".repeat(59)}`,
      /64 characters/,
    );
    resolved(fleetOf({ nodeGroups: { ["p".repeat(58)]: {} } }));
  });

  it("for a golden that is missing, with the entry to add", () => {
    const fleet = poolFleet({ osImage: { builtin: { version: "v1.13.1" } } }, { catalog: {} });
    refuses(
      fleet,
      `${at}.osImage.builtin`,
      new RegExp(`Pool md0 .* Add {schematicID: ${schematicID}, version: v1.13.1}`),
    );
  });

  it("for a namespace that may not clone, or a class that is not declared compatible", () => {
    const pool = { osImage: { builtin: {} } };
    refuses(poolFleet(pool, { catalog: { cloneNamespaces: ["other"] } }), `${at}.osImage.builtin`, /cloneNamespaces/);
    refuses(poolFleet({ ...pool, storageClass: "fast" }, { catalog: {} }), `${at}.storageClass`, /cloneCompatible/);
    resolved(poolFleet({ ...pool, storageClass: "fast" }, { catalog: { cloneCompatible: [["replicated", "fast"]] } }));
  });
});

describe("a pool is warned about", () => {
  it("for a Talos whose window is unknown", () => {
    assert.deepEqual(warningsOf(poolFleet({ talos: { version: "v1.40.0" } })), ["warning talos-window"]);
  });

  it("for an older patch", () =>
    assert.deepEqual(warningsOf(poolFleet({ version: "v1.35.1" })), ["warning newer-patch"]));
});

describe("platform defaults", () => {
  const workerDefaults = {
    imageFactoryURL: "https://factory.example.test/",
    installerRepository: "r.example.test/installer",
  };

  it("clone the newest revision that fits", () => {
    const images = [
      golden(),
      golden("v1.13.6", { revision: 2, storage: "8Gi" }),
      golden("v1.13.6", { revision: 3, storage: "30Gi" }),
    ];
    assert.equal(diskOf(poolFleet({}, { catalog: { images } })).spec.source.pvc.name, `${goldenNamed()}-r2`);
  });

  it("import over HTTP, with a warning, when the catalog lacks the flavour or the class", () => {
    for (const pool of [{ talos: { version: "v1.13.1" } }, { storageClass: "fast" }]) {
      const fleet = poolFleet(pool, { catalog: {}, platform: { workerDefaults } });
      assert.match(diskOf(fleet).spec.source.http.url, /^https:\/\/factory\.example\.test\/image\//);
      assert.deepEqual(warningsOf(fleet), ["warning default-clone"]);
    }
  });

  it("yield to what the pool or its tenant sets, even to an empty value", () => {
    const rest = { catalog: {}, platform: { workerDefaults } };
    const fleet = poolFleet({ osImage: { factory: {} }, talos: { imageFactoryURL: "" } }, rest, {
      talos: { installerRepository: "" },
    });
    assert.match(diskOf(fleet).spec.source.http.url, /^https:\/\/factory\.talos\.dev\//);
    assert.match(documentsOf(fleet)[0].machine.install.image, /^factory\.talos\.dev\/installer\//);
    assert.deepEqual(warningsOf(fleet), []);
  });

  it("keep a pool on the revision that it was stamped with, and never fall back on another", () => {
    const [pool] = resolved(poolFleet({}, { catalog: {} })).tenants[0].tenant.pools;
    const report = new Report();
    const { machine } = resolvePool(pool, { clone: true, golden: `${goldenNamed()}-r2` }, report);
    assert.equal(machine.clone, undefined);
    assert.match(report.findings[0].message, /revision: 2/);
  });
});

describe("registries", () => {
  const pem = `${rootCertificates[0]}\n`;
  const registries = {
    mirrors: { "docker.io": { endpoints: ["https://m.test/v2/hub"], overridePath: true, skipFallback: "false" } },
    config: { "m.test": { tls: { ca: btoa(pem) } }, "idle.test": { tls: { insecureSkipVerify: "false" } } },
  };
  const withRegistries = (pool, own = registries) =>
    poolFleet(pool, { platform: { registries: own } }, { version: "v1.34" });

  it("are documents from Talos 1.12, with the CA as PEM", () => {
    const [main, ...rest] = documentsOf(withRegistries({ talos: { version: "v1.12.0" } }));
    assert.equal(main.machine.registries, undefined);
    assert.deepEqual(rest, [
      {
        apiVersion: "v1alpha1",
        kind: "RegistryMirrorConfig",
        name: "docker.io",
        endpoints: [{ url: "https://m.test/v2/hub", overridePath: true }],
      },
      { apiVersion: "v1alpha1", kind: "RegistryTLSConfig", name: "m.test", ca: pem },
    ]);
  });

  it("are a section before that, with the CA in base64", () => {
    const documents = documentsOf(withRegistries({ talos: { version: "v1.11.6" } }));
    assert.equal(documents.length, 1);
    assert.deepEqual(documents[0].machine.registries, {
      mirrors: { "docker.io": { endpoints: ["https://m.test/v2/hub"], overridePath: true } },
      config: { "m.test": { tls: { ca: btoa(pem) } } },
    });
  });

  it("state the same facts in either form", () => {
    const facts = (version) => ({
      ...configFacts(documentsOf(withRegistries({ talos: { version } }))),
      installerImage: "",
    });
    assert.deepEqual(facts("v1.11.6"), facts("v1.13.6"));
    assert.deepEqual(facts("v1.11.6").mirrors, { "docker.io": ["https://m.test/v2/hub"] });
  });

  it("can be opted out of with {}, which leaves the TLS settings", () => {
    const kinds = documentsOf(withRegistries({ talos: { registryMirrors: {} } })).map(({ kind }) => kind);
    assert.deepEqual(kinds, [undefined, "RegistryTLSConfig"]);
  });

  it("leave the config as it was when they say nothing", () => {
    assert.deepEqual(
      documentsOf(withRegistries({}, { config: { "idle.test": { tls: {} } } })),
      documentsOf(withRegistries({}, {})),
    );
  });

  it("refuse credentials without quoting them", () => {
    const endpoint = (url) => ({ mirrors: { "docker.io": { endpoints: [url] } } });
    const attempts = [
      endpoint("https://robot:hunter2@m.test"),
      endpoint("https://hunter2@m.test"),
      endpoint("https://m.test/?token=hunter2"),
      endpoint("robot:hunter2@m.test"),
      endpoint("https://robot:hunter2/x#y@m.test"),
      { mirrors: { "robot:hunter2@docker.io": { endpoints: ["https://m.test"] } } },
      { config: { "m.test": { auth: { password: "hunter2" } } } },
      { config: { "m.test": { tls: { clientIdentity: { key: "hunter2" } } } } },
      { config: { "m.test": { tls: { ca: `${pem}-----BEGIN PRIVATE KEY-----\nhunter2\n` } } } },
    ];
    for (const attempt of attempts) {
      const { fleet, problems } = check(withRegistries({}, attempt));
      assert.equal(fleet, undefined, JSON.stringify(attempt));
      assert.doesNotMatch(JSON.stringify(problems), /hunter2/);
    }
  });
});

describe("kernel modules", () => {
  const modulesOf = (pool) => documentsOf(poolFleet(pool))[0].machine.kernel?.modules.map(({ name }) => name);
  const nvidia = [{ name: "nvidia.com/AD102GL_L40S" }];

  it("default to NVIDIA's only on a pool with its GPUs, and [] loads none", () => {
    assert.deepEqual(modulesOf({ gpus: nvidia }), ["nvidia", "nvidia_uvm", "nvidia_drm", "nvidia_modeset"]);
    assert.equal(modulesOf({ gpus: [{ name: "amd.com/mi300" }] }), undefined);
    assert.equal(modulesOf({ gpus: nvidia, kernelModules: [] }), undefined);
  });
});

describe("a MachineDeployment", () => {
  it("declares what the autoscaler needs to grow it from zero, and sets no replicas", () => {
    const pool = {
      instanceType: "u1.xlarge",
      roles: ["train"],
      gpus: [{ name: "nvidia.com/a" }, { name: "nvidia.com/a" }],
    };
    const { metadata, spec } = only(render(poolFleet(pool)), "MachineDeployment");
    const capacity = Object.entries(metadata.annotations).filter(([key]) => key.startsWith("capacity."));
    assert.deepEqual(Object.fromEntries(capacity.map(([key, value]) => [key.split("/")[1], value])), {
      cpu: "3600m",
      memory: "13599Mi",
      "ephemeral-disk": "14323Mi",
      labels: "gpu=on,kubernetes.io/arch=amd64,node-role.kubernetes.io/train=",
      "gpu-count": "2",
      "gpu-type": "nvidia.com/gpu",
    });
    assert.ok(!("replicas" in spec));
  });

  it("rolls with the maxUnavailable that it is given, and by default with 1", () => {
    const limits = (pool) => only(render(poolFleet(pool)), "MachineDeployment").spec.strategy.rollingUpdate;
    assert.deepEqual(
      [undefined, "", 0, "0", 3, "25%"].map((maxUnavailable) => limits({ maxUnavailable }).maxUnavailable),
      [1, 1, 0, 0, 3, "25%"],
    );
    assert.deepEqual(limits({ maxReplicas: 0 }), { maxSurge: 0, maxUnavailable: 1 });
    assert.deepEqual(limits({ maxReplicas: 0, maxUnavailable: 0 }), { maxSurge: 1, maxUnavailable: 0 });
  });

  it("takes a surge of zero, and a count of unhealthy workers as a number", () => {
    const objects = render(poolFleet({ maxSurge: 0, maxUnhealthy: 0 }));
    assert.equal(only(objects, "MachineDeployment").spec.strategy.rollingUpdate.maxSurge, 0);
    assert.equal(only(objects, "MachineHealthCheck").spec.maxUnhealthy, 0);
  });
});
