import assert from "node:assert/strict";
import { check, fleetOf, only, poolFleet, refuses, render } from "../../../support/fleets";

const valuesOf = (fleet, addon) => only(render(fleet), "HelmRelease", `acme-${addon}`).spec.values;

describe("addons on Cozystack", () => {
  it("each take their valuesOverride, the monitoring agents' too", () => {
    const switches = [
      "certManager",
      "ingressNginx",
      "ouroboros",
      "gpuOperator",
      "hami",
      "velero",
      "fluxcd",
      "monitoringAgents",
    ];
    const keys = [...switches, "cilium", "coredns", "verticalPodAutoscaler"];
    const addons = Object.fromEntries(
      keys.map((key) => [key, { valuesOverride: { marker: key }, ...(switches.includes(key) && { enabled: true }) }]),
    );
    const markers = render(fleetOf({ addons })).flatMap(({ spec }) => spec?.values?.marker ?? []);
    assert.deepEqual(markers.sort(), keys.sort());
  });

  it("depend only on releases that exist", () => {
    for (const key of ["certManager", "gatewayAPI", "gpuOperator", "fluxcd", "monitoringAgents"]) {
      const releases = render(fleetOf({ addons: { [key]: { enabled: true } } })).filter(
        ({ kind }) => kind === "HelmRelease",
      );
      for (const { name } of releases.flatMap(({ spec }) => spec.dependsOn ?? [])) only(releases, "HelmRelease", name);
    }
  });

  it("offer the platform's classes, with one default", () => {
    const defaults = (storageClass, storageClasses) =>
      Object.entries(
        valuesOf(fleetOf({ storageClass }, { platform: { storageClasses } }), "csi").storageClasses,
      ).flatMap(([name, entry]) => (entry.default ? [name] : []));
    assert.deepEqual(defaults("fast", ["replicated", "fast"]), ["fast"]);
    assert.deepEqual(defaults("local", ["fast", "replicated"]), ["replicated"]);
    assert.deepEqual(defaults("local", ["slow", "fast"]), ["fast"]);
  });

  it("warn of proxied ingress that no pool serves, and let a load balancer's run anywhere", () => {
    const ingress = (exposeMethod) => poolFleet({}, {}, { addons: { ingressNginx: { enabled: true, exposeMethod } } });
    assert.deepEqual(
      check(ingress("Proxied")).problems.map(({ rule }) => rule),
      ["ingress-pool"],
    );
    assert.equal(
      valuesOf(ingress("LoadBalancer"), "ingress-nginx")["ingress-nginx"].controller.nodeSelector,
      undefined,
    );
  });

  it("warn of ingress whose pools may all be empty while another has workers", () => {
    const edge = { roles: ["ingress-nginx"] };
    const warned = (nodeGroups, more = {}) => {
      const addons = { ingressNginx: { enabled: true, exposeMethod: "LoadBalancer", ...more } };
      return check(fleetOf({ nodeGroups, addons })).problems.map(({ rule, path }) => `${rule} ${path}`);
    };
    const warning = ["ingress-pool-empty tenants[0].nodeGroups.edge.minReplicas"];
    assert.deepEqual(warned({ edge, app: {} }), warning);
    assert.deepEqual(warned({ edge, app: {} }, { exposeMethod: "Proxied", onEveryNode: true }), warning);
    assert.deepEqual(warned({ edge, app: {} }, { onEveryNode: true }), []);
    assert.deepEqual(warned({ edge, app: {} }, { enabled: false }), []);
    assert.deepEqual(warned({ edge, app: {}, front: { ...edge, minReplicas: 1 } }), []);
    assert.deepEqual(warned({ edge }), []);
  });

  it("refuse monitoring agents with nowhere to write, and a host that is not one", () => {
    const fleet = fleetOf(
      { addons: { monitoringAgents: { enabled: true } } },
      { platform: { monitoringNamespace: "" } },
    );
    refuses(fleet, "tenants[0].addons.monitoringAgents.enabled", /platform\.monitoringNamespace/);
    refuses(
      fleetOf({ addons: { ingressNginx: { hosts: ["a.test; return 200"] } } }),
      "tenants[0].addons.ingressNginx.hosts[0]",
      /not a DNS name/,
    );
  });
});

describe("the controllers' images", () => {
  const imagesOf = (fleet) =>
    render(fleet)
      .filter(({ kind }) => kind === "Deployment")
      .flatMap(({ spec }) =>
        [...spec.template.spec.initContainers, ...spec.template.spec.containers].map(({ image }) => image),
      );

  it("are all pinned", () => {
    for (const image of imagesOf(fleetOf())) assert.match(image, /:v?\d+\.\d+\.\d+(@sha256:[0-9a-f]{64})?$/);
  });

  it("can be replaced by the platform, and again by a tenant", () => {
    const platform = { images: { csiDriver: "r.test/driver:1", clusterAutoscaler: "r.test/scaler:1" } };
    const own = imagesOf(
      fleetOf({ images: { csiDriver: "", clusterAutoscaler: "r.test/scaler:2" } }, { platform }),
    ).filter((image) => image.startsWith("r.test"));
    assert.deepEqual(own, ["r.test/scaler:2", "r.test/driver:1"]);
  });
});
