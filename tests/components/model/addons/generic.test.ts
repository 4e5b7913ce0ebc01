import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { charts } from "../../../../components/model/addons/charts";
import { fleetOf, only, refuses, render } from "../../../support/fleets";
import { projectRoot } from "../../../support/shared-data";
import { everyAddon, generic, portableAddons, proxmoxTenant, storageInside } from "../substrate/samples";

const fleet = (tenant = {}, platform = {}) => fleetOf(tenant, { platform: { ...generic, ...platform }, catalog: {} });
const valuesOf = (objects, addon) => only(objects, "HelmRelease", `acme-${addon}`).spec.values;
const ofKind = (objects, wanted) => objects.filter(({ kind }) => kind === wanted);

describe("the generic profile", () => {
  const everything = () => render(fleet({ addons: portableAddons }));

  it("names Cozystack only in three images, and has none of its defaults", () => {
    const onProxmox = render(fleet(proxmoxTenant({ addons: everyAddon("generic", "proxmox") })));
    const text = JSON.stringify([everything(), onProxmox]);
    const images = /ghcr\.io\/cozystack\/cozystack\/[a-z-]+/g;
    assert.deepEqual([...new Set(text.match(images))].map((image) => image.split("/").at(-1)).sort(), [
      "kubevirt-cloud-provider",
      "kubevirt-csi-driver",
      "talos-csr-signer",
    ]);
    assert.doesNotMatch(
      text.replace(images, ""),
      /cozy|cilium\.io"(?!,"interval)|replicated|sharding|ExternalArtifact|WorkloadMonitor|"MTU"/i,
    );
  });

  it("takes each addon from a pinned chart, through a repository in the tenant's namespace", () => {
    const objects = everything();
    const releases = ofKind(objects, "HelmRelease");
    assert.equal(releases.length, 13);
    for (const { spec } of releases) {
      const { version, sourceRef } = spec.chart.spec;
      const repository = only(objects, sourceRef.kind, sourceRef.name);
      assert.match(version, /^v?\d+\.\d+\.\d+$/);
      assert.equal(repository.metadata.namespace, "tenant-acme");
      assert.equal(repository.spec.type === "oci", repository.spec.url.startsWith("oci://"));
      for (const { name } of spec.dependsOn ?? []) only(objects, "HelmRelease", name);
    }
  });

  it("has each of its charts in the docs, with the version and the repository", () => {
    const rows = readFileSync(join(projectRoot, "docs/guides/generic.md"), "utf8").replace(/ +/g, " ");
    for (const { name, version, repository } of Object.values(charts)) {
      assert.ok(rows.includes(`| \`${name}\` | ${version} | \`${repository}\` |`), name);
    }
  });

  it("gives the charts what Talos needs", () => {
    const objects = everything();
    const cilium = valuesOf(objects, "cilium");
    for (const capabilities of Object.values(cilium.securityContext.capabilities)) {
      assert.ok(capabilities.includes("NET_ADMIN") && !capabilities.includes("SYS_MODULE"));
    }
    assert.deepEqual(
      [cilium.resources, cilium.initResources, cilium.envoy.resources].map(({ limits }) => limits.memory),
      ["4Gi", "256Mi", "1Gi"],
    );
    assert.deepEqual(cilium.cgroup, { autoMount: { enabled: false }, hostRoot: "/sys/fs/cgroup" });
    assert.deepEqual([cilium.kubeProxyReplacement, cilium.k8sServiceHost], [true, "acme.tenant-acme.svc"]);
    assert.deepEqual(valuesOf(objects, "coredns").service, { name: "kube-dns", clusterIP: "10.95.0.10" });
    assert.deepEqual(valuesOf(objects, "metrics-server").args, ["--kubelet-insecure-tls"]);
    assert.equal(valuesOf(objects, "gpu-operator").driver.enabled, false);
  });

  it("lets CoreDNS import rewrites only when ouroboros writes them", () => {
    const objects = everything();
    const { releaseName, values } = only(objects, "HelmRelease", "acme-coredns").spec;
    // The chart names its one ConfigMap after the release, and ouroboros can write only to one that exists.
    assert.deepEqual(
      [values.extraVolumes[0].configMap.name, valuesOf(objects, "ouroboros").controller.corednsImport.configmap],
      [releaseName, releaseName],
    );
    assert.equal(values.servers[0].plugins.at(-1).parameters, `${values.extraVolumeMounts[0].mountPath}/*.override`);
    assert.equal(valuesOf(render(fleet()), "coredns").servers, undefined);
  });

  it("takes the MTU from the platform, on either profile", () => {
    assert.equal(valuesOf(render(fleet({}, { tenantMTU: 1400 })), "cilium").MTU, 1400);
    assert.equal(valuesOf(render(fleetOf({}, { platform: { tenantMTU: 8950 } })), "cilium").cilium.MTU, 8950);
  });

  it("reads an override the same with and without Cozystack's wrapping", () => {
    const overridden = (valuesOverride) =>
      valuesOf(render(fleet({ addons: { cilium: { valuesOverride } } })), "cilium");
    const own = { operator: { replicas: 2 } };
    assert.deepEqual(overridden(own).operator, { replicas: 2, rollOutPods: true });
    assert.deepEqual(overridden({ cilium: own }), overridden(own));
  });

  it("sends the CSI plugin and the platform's classes into the tenant", () => {
    const classesIn = (objects) =>
      ofKind(storageInside(objects), "StorageClass").map(({ metadata, parameters }) => [
        metadata.name,
        parameters.infraStorageClassName,
        Object.values(metadata.annotations)[0],
      ]);
    const objects = render(fleet({ storageClass: "slow" }, { storageClasses: ["slow", "fast"] }));
    assert.deepEqual(classesIn(objects), [
      ["fast", "fast", "false"],
      ["kubevirt", "slow", "false"],
      ["slow", "slow", "true"],
    ]);
    assert.deepEqual(classesIn(render(fleet())), [["kubevirt", undefined, "true"]]);

    const { containers } = only(storageInside(objects), "DaemonSet").spec.template.spec;
    assert.ok(containers.every(({ resources }) => resources.limits.memory));
    const { clusterSelector, resources } = only(objects, "ClusterResourceSet", "acme-storage").spec;
    assert.deepEqual(clusterSelector.matchLabels, only(objects, "Cluster").metadata.labels);
    assert.deepEqual(resources, [{ kind: "ConfigMap", name: "acme-storage" }]);
    assert.equal(valuesOf(objects, "vsnap-crd").controller.volumeSnapshotClasses[0].driver, "csi.kubevirt.io");
  });

  it("refuses Cozystack's OIDC", () => {
    refuses(fleet({ oidc: { mode: "System" } }), "tenants[0].oidc.mode", /Keycloak.*CustomConfig/);
  });

  it("refuses the monitoring agents, with the reason alone", () => {
    const agents = fleet({ addons: { monitoringAgents: { enabled: true } } }, { monitoringNamespace: "" });
    refuses(agents, "tenants[0].addons.monitoringAgents.enabled", /Cozystack's monitoring stack/);
  });
});

describe("the Cluster API version", () => {
  const at = (profile, clusterApiVersion) => render(fleetOf({}, { platform: { profile, clusterApiVersion } }));

  it("changes no object's name and no template, on either profile", () => {
    for (const profile of ["cozystack", "generic"]) {
      const [older, newer] = [at(profile, "v1beta1"), at(profile, "v1beta2")];
      const names = (objects) => objects.map(({ kind, metadata }) => `${kind} ${metadata.name}`);
      const templates = (objects) => objects.filter(({ kind }) => kind.endsWith("Template"));
      assert.deepEqual([names(newer), templates(newer)], [names(older), templates(older)]);
      assert.doesNotMatch(JSON.stringify(newer), /"(addons\.)?cluster\.x-k8s\.io\/v1beta1"/);
    }
  });

  it("brings an autoscaler that reads v1beta2, unless the platform names one", () => {
    const image = (objects) =>
      only(objects, "Deployment", "acme-cluster-autoscaler").spec.template.spec.containers[0].image;
    assert.match(image(at("cozystack", "v1beta1")), /^ghcr\.io\/cozystack/);
    assert.match(image(at("cozystack", "v1beta2")), /^registry\.k8s\.io\/autoscaling\/cluster-autoscaler:v1\.35\./);
    assert.equal(
      image(render(fleet({}, { images: { clusterAutoscaler: "r.example.test/a:1" } }))),
      "r.example.test/a:1",
    );
  });
});
