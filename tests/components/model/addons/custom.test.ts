import assert from "node:assert/strict";
import { mostCustomAddons } from "../../../../components/model/addons/custom";
import { mirrorList } from "../../../../operations/mirror/list";
import { check, fleetOf, only, refuses, render, resolved } from "../../../support/fleets";

const chart = { repository: "https://charts.example.test", version: "1.2.3" };
const withAddons = (custom, platform = {}, addons = {}) => fleetOf({ addons: { custom, ...addons } }, { platform });
const airGap = { registry: "registry.example.test", imageFactoryURL: "https://files.example.test" };

describe("addons of the user's own", () => {
  it("are limited in number", () => {
    const many = (length: number) =>
      fleetOf({ addons: { custom: Object.fromEntries(Array.from({ length }, (_, i) => [`a${i}`, chart])) } });
    assert.deepEqual(check(many(mostCustomAddons)).problems, []);
    refuses(many(mostCustomAddons + 1), "tenants[0].addons.custom", /has 201 addons/);
  });

  it("are installed from their repository after Cilium and what they name, on either profile", () => {
    const custom = {
      agent: { ...chart, values: { note: "$(x) {{ y }}" }, valuesSecret: "more", dependsOn: ["certManager", "base"] },
      base: { repository: "oci://registry.example.test/charts/", chart: "Base", version: "v2.0.0", namespace: "ops" },
    };
    for (const platform of [{}, { profile: "generic" }]) {
      const objects = render(withAddons(custom, platform, { certManager: { enabled: true } }));
      const { spec } = only(objects, "HelmRelease", "acme-addon-agent");
      const sourceRef = { kind: "HelmRepository", name: "acme-addon-agent" };
      assert.deepEqual(spec.chart.spec, { chart: "agent", version: "1.2.3", sourceRef });
      assert.deepEqual(
        [spec.releaseName, spec.targetNamespace, spec.values, spec.valuesFrom],
        ["agent", "agent", custom.agent.values, [{ kind: "Secret", name: "more" }]],
      );
      assert.deepEqual(
        spec.dependsOn.map(({ name }) => name).filter((name) => !name.endsWith("-crds")),
        ["acme-cilium", "acme-cert-manager", "acme-addon-base"],
      );
      const source = only(objects, "HelmRepository", "acme-addon-base");
      assert.deepEqual(source.spec, { type: "oci", url: "oci://registry.example.test/charts" });
      // Teardown finds releases by these labels, and Cozystack's source-controller skips an object with a shard's.
      const labelsOf = (name) => only(objects, "HelmRelease", name).metadata.labels;
      assert.deepEqual(labelsOf("acme-addon-base"), labelsOf("acme-cilium"));
      assert.deepEqual(Object.keys(source.metadata.labels), ["talos-fleet/tenant"]);
    }
  });

  it("take the platform's keys under the tenant's, and can be turned off", () => {
    const platform = { addons: { custom: { agent: { ...chart, values: { a: 1, b: 1 } }, other: chart } } };
    const objects = render(withAddons({ agent: { values: { b: 2 } }, other: { enabled: false } }, platform));
    assert.deepEqual(only(objects, "HelmRelease", "acme-addon-agent").spec.values, { a: 1, b: 2 });
    assert.ok(!objects.some(({ metadata }) => metadata.name === "acme-addon-other"));
  });

  it("come from the air gap's registry, which is not sent another server's password", () => {
    const fleet = withAddons(
      {
        agent: { ...chart, repositorySecret: "login", images: ["quay.io/a/b:1", "images.example.org/c:1"] },
        near: { ...chart, repository: "oci://registry.example.test/own", repositorySecret: "login" },
      },
      { airGap },
    );
    const sourceOf = (name) => only(render(fleet), "HelmRepository", `acme-addon-${name}`).spec;
    assert.deepEqual(sourceOf("agent"), { type: "oci", url: "oci://registry.example.test/charts" });
    assert.deepEqual(sourceOf("near"), {
      type: "oci",
      url: "oci://registry.example.test/own",
      secretRef: { name: "login" },
    });
    const items = mirrorList(resolved(fleet)).items.filter((item) => (item.chart?.name ?? item.inChart) === "agent");
    assert.deepEqual(
      items.map(({ target }) => target),
      [
        "oci://registry.example.test/charts/agent:1.2.3",
        "registry.example.test/images.example.org/c:1",
        "registry.example.test/quay.io/a/b:1",
      ],
    );
    assert.deepEqual(
      check(fleet).problems.flatMap(({ rule, path }) => (rule === "addon-image" ? path : [])),
      ["tenants[0].addons.custom.agent.images[1]"],
    );
  });

  it("are refused with the field and the remedy", () => {
    for (const [custom, path, message] of [
      [{ a: { version: "1.0.0" } }, "a.repository", /has no repository/],
      [{ a: { ...chart, version: "^1.2" } }, "a.version", /not an exact version/],
      [{ a: { ...chart, repository: "charts.example.test" } }, "a.repository", /Write it like https:/],
      [{ a: { ...chart, repository: "oci://me:hush@example.test/x" } }, "a.repository", /^(?!.*hush).*password/],
      [{ a: { ...chart, chart: "stable/a" } }, "a.chart", /Give the name alone/],
      [{ a: { ...chart, dependsOn: ["velero"] } }, "a.dependsOn[0]", /not an addon that is on/],
      [{ a: { ...chart, dependsOn: ["a"] } }, "a.dependsOn", /a → a/],
      [{ coredns: { ...chart, namespace: "kube-system" } }, "coredns", /would overwrite each other/],
    ])
      refuses(withAddons(custom), `tenants[0].addons.custom.${path}`, message);
  });

  it("blames a name that is too long on the addon, since a tenant cannot be renamed", () => {
    const [longest, longer] = ["x".repeat(52), "x".repeat(53)];
    resolved(withAddons({ [longest]: chart }));
    refuses(withAddons({ [longer]: chart }), `tenants[0].addons.custom.${longer}`, /to 52 characters/);
  });
});
