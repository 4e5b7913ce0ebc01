import assert from "node:assert/strict";
import { Report } from "../../../../components/base/checks/problems";
import { checkShape } from "../../../../components/base/checks/shape";
import { respell } from "../../../../components/base/checks/spellings";
import { parseFleet } from "../../../../components/model/fleet/load";
import { platformSchema } from "../../../../components/model/platform/schema";
import { tenantSchema } from "../../../../components/model/tenant/schema";
import { controlPlaneArgsSchema, namedPoolSchema } from "../../../../components/resources/args/schemas";
import { check, fleetOf, poolFleet, refuses, render } from "../../../support/fleets";

const head = "platform:\n  dataStore: main\n";
const tenant = (lines = "") => `tenants:\n  - name: birch\n    namespace: tenant-birch\n${lines}`;
const places = (fleet) => check(fleet).problems.map(({ line, path, rule }) => `${line} ${path} ${rule}`);
const load = (files) => parseFleet(Object.entries(files).map(([name, text]) => ({ name, text })));

describe("an earlier key of Cozystack's chart", () => {
  const sized = { resourcesPreset: "large" };
  const limits = { cpu: "4000m", memory: "4Gi" };
  const ingress = (more) => ({ addons: { ingressNginx: { enabled: true, ...more } } });
  const cases = {
    ephemeralStorage: [
      { nodeGroups: { web: { ephemeralStorage: "35Gi" } } },
      { nodeGroups: { web: { diskSize: "35Gi" } } },
      /read as diskSize/,
    ],
    kamajiControlPlane: [
      { controlPlane: { replicas: 3 }, kamajiControlPlane: { apiServer: sized, scheduler: sized } },
      { controlPlane: { replicas: 3, apiServer: sized, scheduler: sized } },
      /read as controlPlane:/,
    ],
    "kamajiControlPlane.addons": [
      { kamajiControlPlane: { addons: { konnectivity: { server: sized } } } },
      { controlPlane: { konnectivity: { server: sized } } },
      /read as controlPlane\.konnectivity:/,
    ],
    "resources.limits": [
      { controlPlane: { apiServer: { resources: { limits, requests: { cpu: "100m" } } } } },
      { controlPlane: { apiServer: { resources: limits } } },
      /allocationRatios[^]*resources\.cpu and resources\.memory|resources\.cpu[^]*allocationRatios/,
    ],
    "resourcesPreset: none": [
      { controlPlane: { scheduler: { resourcesPreset: "none", resources: limits } } },
      { controlPlane: { scheduler: { resources: limits } } },
      /default resourcesPreset, t1\.micro/,
    ],
    "ingressNginx.host": [ingress({ host: "a.example.test" }), ingress({ hosts: ["a.example.test"] }), /as hosts/],
    useCustomSecretForPatchContainerd: [{ useCustomSecretForPatchContainerd: false }, {}, /talos\.registryMirrors/],
  };

  for (const [name, [earlier, today, names]] of Object.entries(cases)) {
    it(`${name} gives today's objects, with a warning that names today's key`, () => {
      assert.deepEqual(render(fleetOf(earlier)), render(fleetOf(today)));
      const { problems } = check(fleetOf(earlier));
      assert.deepEqual(
        [...new Set(problems.map(({ severity, rule }) => `${severity} ${rule}`))],
        ["warning earlier-key"],
      );
      assert.match(problems.map(({ message }) => message).join("\n"), names);
    });
  }

  it("is read in a pasted resource, and a finding about its value points at it", () => {
    const pasted = (size) =>
      `${head}---\napiVersion: apps.cozystack.io/v1alpha1\nkind: Kubernetes\nmetadata: { name: birch, namespace: tenant-birch }\n` +
      `spec:\n  nodeGroups:\n    web:\n      maxReplicas: 4\n      ephemeralStorage: ${size}\n`;
    const clean = pasted("35Gi").replace("ephemeralStorage", "diskSize");
    assert.deepEqual(render(pasted("35Gi")), render(clean));
    const at = "11 spec.nodeGroups.web.ephemeralStorage";
    assert.deepEqual(places(pasted("35GB")), [`${at} earlier-key`, `${at} value`]);
  });

  it("keeps the lines of two maps that become one", () => {
    const lines = `    controlPlane:
      replicas: many
    kamajiControlPlane:
      apiServer:
        resources:
          limits:
            memory: 4GB
      addons:
        konnectivity:
          server: { resourcesPreset: huge }
`;
    assert.deepEqual(
      places(head + tenant(lines)).filter((place) => !place.endsWith("earlier-key")),
      [
        "7 tenants[0].controlPlane.replicas type",
        "12 tenants[0].kamajiControlPlane.apiServer.resources.limits.memory value",
        "15 tenants[0].kamajiControlPlane.addons.konnectivity.server.resourcesPreset value",
      ],
    );
  });

  it("is read in a class and in its tenant before they are merged, and is blamed where it stands", () => {
    const fleet = (inClass, inTenant) => ({
      ...fleetOf({ class: "base", nodeGroups: { md0: inTenant } }),
      classes: { base: { nodeGroups: { md0: inClass } } },
    });
    const expected = render(poolFleet({ diskSize: "40Gi" }));
    assert.deepEqual(render(fleet({ ephemeralStorage: "30Gi" }, { diskSize: "40Gi" })), expected);
    assert.deepEqual(render(fleet({ diskSize: "30Gi" }, { ephemeralStorage: "40Gi" })), expected);
    refuses(fleet({ ephemeralStorage: "30GB" }, {}), "classes.base.nodeGroups.md0.ephemeralStorage", /Write 30Gi/);
  });

  it("is refused where today's key has another value", () => {
    const at = "tenants[0].nodeGroups.md0.ephemeralStorage";
    refuses(poolFleet({ diskSize: "30Gi", ephemeralStorage: "40Gi" }), at, /another name for diskSize.*Remove one/);
    const both = (ephemeralStorage) => render(poolFleet({ diskSize: "30Gi", ephemeralStorage }));
    for (const same of ["30Gi", "", null]) assert.deepEqual(both(same), render(poolFleet({ diskSize: "30Gi" })));
  });

  it("is read in a component's arguments, which are left as they were", () => {
    const report = new Report();
    const pool = Object.freeze({ name: "web", ephemeralStorage: "35Gi" });
    assert.equal(checkShape(namedPoolSchema, pool, report).diskSize, "35Gi");
    const args = {
      name: "a",
      namespace: "a",
      controlPlane: Object.freeze({}),
      kamajiControlPlane: { apiServer: sized },
    };
    assert.equal(checkShape(controlPlaneArgsSchema, args, report).controlPlane.apiServer.resourcesPreset, "large");
    assert.deepEqual(
      report.findings.map(({ path }) => path),
      [["ephemeralStorage"], ["kamajiControlPlane"]],
    );
  });

  it("costs no copy where there is none", () => {
    const [clean] = poolFleet({ diskSize: "30Gi" }).tenants;
    assert.equal(respell(tenantSchema, clean, new Report()).value, clean);
  });
});

describe("mirrors as Talos 1.12 writes them", () => {
  const hub = "https://cache.example.org/v2/hub";
  const clean = { "docker.io": { endpoints: [hub], overridePath: true, skipFallback: true } };
  const mirror = { endpoints: [{ url: hub, overridePath: true }], skipFallback: true };
  const document = { apiVersion: "v1alpha1", kind: "RegistryMirrorConfig", name: "docker.io", ...mirror };
  const tls = {
    apiVersion: "v1alpha1",
    kind: "RegistryTLSConfig",
    name: "cache.example.org",
    insecureSkipVerify: true,
  };
  const config = { "cache.example.org": { tls: { insecureSkipVerify: true } } };
  const withRegistries = (registries) => fleetOf({}, { platform: { registries } });
  const levels = {
    platform: (mirrors) => withRegistries({ mirrors }),
    tenant: (registryMirrors) => fleetOf({ talos: { registryMirrors } }),
    pool: (registryMirrors) => poolFleet({ talos: { registryMirrors } }),
  };

  for (const [level, fleet] of Object.entries(levels)) {
    it(`give the same objects on a ${level}`, () => {
      for (const form of [{ "docker.io": mirror }, document, [document]]) {
        assert.deepEqual(check(fleet(form)).problems, []);
        assert.deepEqual(render(fleet(form)), render(fleet(clean)));
      }
    });
  }

  it("may be a list under registries, or documents of the fleet", () => {
    const expected = render(withRegistries({ mirrors: clean, config }));
    assert.deepEqual(render(withRegistries([document, tls])), expected);
    const stream = (...documents) => documents.map((each) => JSON.stringify(each)).join("\n---\n");
    assert.deepEqual(render(stream(document, fleetOf(), tls)), expected);
    assert.deepEqual(render(stream(withRegistries({ mirrors: clean }), tls)), expected);
    assert.deepEqual(
      checkShape(platformSchema, { registries: [document, tls] }, new Report()),
      platformSchema.parse({ registries: { mirrors: clean, config } }),
    );
  });

  it("take their overridePath along when a tenant replaces its class's endpoints", () => {
    const own = { "docker.io": { endpoints: ["https://a.test"] } };
    const heir = (registryMirrors: object) =>
      fleetOf({ class: "a", talos: { registryMirrors: own } }, { classes: { a: { talos: { registryMirrors } } } });
    const written = (more: object) =>
      levels.tenant({ "docker.io": { ...own["docker.io"], skipFallback: true, ...more } });
    assert.deepEqual(render(heir({ "docker.io": mirror })), render(written({})));
    assert.deepEqual(render(heir(clean)), render(written({ overridePath: true })));
  });

  it("keep each endpoint's meaning where only some override the path", () => {
    const endpoints = [{ url: "https://a.test:5000" }, "https://b.test/v2/", { url: hub, overridePath: "true" }];
    const aligned = { endpoints: ["https://a.test:5000/v2", "https://b.test/v2", hub], overridePath: true };
    assert.deepEqual(render(levels.tenant({ "*": { endpoints } })), render(levels.tenant({ "*": aligned })));
    assert.deepEqual(
      render(levels.tenant({ "*": { endpoints: [{ url: "https://a.test" }] } })),
      render(levels.tenant({ "*": { endpoints: ["https://a.test"] } })),
    );
  });

  it("have their findings in their own file, which the platform then needs", () => {
    const text = (url, more = "") =>
      `apiVersion: v1alpha1\nkind: RegistryMirrorConfig\nname: docker.io\nendpoints:\n  - overridePath: true\n    url: ${url}\n${more}`;
    const found = (mirrors) =>
      load({ "a.yaml": head + tenant(), "b.yaml": mirrors }).problems.map((p) => `${p.file}:${p.line} ${p.path}`);
    assert.deepEqual(found(text("cache.example.org/v2")), ["b.yaml:6 endpoints[0].url"]);
    assert.deepEqual(found(text(hub, "    overidePath: true\nskip: true\n")), [
      "b.yaml:7 endpoints[0].overidePath",
      "b.yaml:8 skip",
    ]);
    assert.deepEqual(found(text(hub).replace("docker.io", "https://docker.io")), ["b.yaml:3 name"]);
    assert.deepEqual(found(`${text(hub)}---\n${text(hub)}`), ["b.yaml:10 name"]);
    assert.deepEqual(load({ "a.yaml": head, "b.yaml": text(hub) }).fleet.shared[0].files, ["a.yaml", "b.yaml"]);
  });

  it("are refused, with the remedy, where they cannot apply", () => {
    const auth = { kind: "RegistryAuthConfig", name: "docker.io", username: "a", password: "hunter2" };
    const { message } = refuses(withRegistries([auth]), "platform.registries[0].kind", /Credentials are refused/);
    assert.doesNotMatch(message, /hunter2/);
    refuses(levels.tenant([tls]), "tenants[0].talos.registryMirrors[0].kind", /under platform\.registries/);
    refuses(withRegistries([document, document]), "platform.registries[1].name", /two such documents/);
    refuses(
      levels.platform({ "*": { endpoints: [{}] } }),
      'platform.registries.mirrors["*"].endpoints[0].url',
      /required/,
    );
    refuses(document, "kind", /has no platform/);
  });
});

describe("a pasted HelmRelease", () => {
  const release = (spec, name = "kubernetes-birch") => ({
    apiVersion: "helm.toolkit.fluxcd.io/v2",
    kind: "HelmRelease",
    metadata: { name, namespace: "tenant-birch" },
    spec: { interval: "10m", ...spec },
  });
  const chart = (name) => ({ chart: { spec: { chart: name, sourceRef: { kind: "HelmRepository", name: "apps" } } } });
  const chartRef = (name) => ({
    chartRef: { kind: "ExternalArtifact", name: `cozystack-${name}-application-kubevirt-${name}` },
    valuesFrom: [{ kind: "Secret", name: "cozystack-values" }],
  });
  const values = { nodeGroups: { web: { minReplicas: 1, maxReplicas: 4 } } };
  const fleet = (...documents) => [head, ...documents.map((each) => JSON.stringify(each))].join("\n---\n");
  const written = (more) => ({
    platform: { dataStore: "main" },
    tenants: [{ name: "kubernetes-birch", namespace: "tenant-birch", ...values, ...more }],
  });

  it("is the tenant that has the release's name", () => {
    for (const source of [chart("kubernetes"), chart("./packages/apps/kubernetes"), chartRef("kubernetes")]) {
      const pasted = fleet(release({ ...source, values: { ...values, _namespace: { host: "a.test" } } }));
      assert.deepEqual(check(pasted).problems, []);
      assert.deepEqual(render(pasted), render(written({})));
    }
    const named = (more) => render(fleet(release({ ...chart("kubernetes"), values, ...more }, "b")));
    assert.deepEqual(named({ releaseName: "c" }), render(written({ name: "c" })));
    assert.deepEqual(named({ targetNamespace: "t" }), render(written({ name: "t-b", namespace: "t" })));
  });

  it("of kubernetes-nodes is a pool, alone or in a list", () => {
    const items = [
      release({ ...chartRef("kubernetes"), values }),
      release({ ...chartRef("kubernetes-nodes"), values: { cluster: "birch" } }, "kubernetes-nodes-birch-batch"),
    ];
    const expected = render(written({ nodeGroups: { ...values.nodeGroups, batch: {} } }));
    assert.deepEqual(render(fleet(...items)), expected);
    assert.deepEqual(render(fleet({ apiVersion: "v1", kind: "List", items })), expected);
    refuses(fleet(items[0], release(items[1].spec, "batch")), "metadata.name", /"kubernetes-nodes-birch-<pool>"/);
  });

  it("has its findings under spec.values", () => {
    const pasted = fleet(
      release({ ...chart("kubernetes"), values: { nodeGroups: { web: { ephemeralStorage: "9GB" } } } }),
    );
    refuses(pasted, "spec.values.nodeGroups.web.ephemeralStorage", /Write 9Gi/);
  });

  it("is refused if it is another chart's, or if some of it is written elsewhere", () => {
    const pasted = (spec) => fleet(release({ ...chart("kubernetes"), ...spec }));
    refuses(pasted(chart("kubernetes-dashboard")), "spec.chart.spec.chart", /not one of Cozystack's cluster charts/);
    refuses(pasted(chart("kubernetes-worker-image")), "spec.chart.spec.chart", /spec\.values under catalog/);
    refuses(pasted({ valuesFrom: [{ kind: "ConfigMap", name: "pools" }] }), "spec.valuesFrom[0]", /Merge them into/);
    refuses(pasted({ postRenderers: [{ kustomize: {} }] }), "spec.postRenderers", /nothing applies these/);
    refuses(pasted(values), "spec.nodeGroups", /Indent it under spec\.values/);
    refuses(pasted({ values: [] }), "spec.values", /not a map/);
  });
});
