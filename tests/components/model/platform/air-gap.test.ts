import assert from "node:assert/strict";
import { charts } from "../../../../components/model/addons/charts";
import { airGapHosts, mirroredRegistries, redirectImage } from "../../../../components/model/platform/air-gap";
import { builtFrom } from "../../../../components/model/pool/built-from";
import { templateNames } from "../../../../components/model/pool/templates";
import { fleetOf, goldenNamed, only, poolFleet, refuses, render, resolved, schematicID } from "../../../support/fleets";
import { airGap, generic, machineConfig, portableAddons } from "../substrate/samples";

const { registry } = airGap;
const behindGap = (more = {}) => ({ platform: { airGap, ...more } });
const poolOf = (fleet) => resolved(fleet).tenants[0].tenant.pools[0];

describe("an air gap", () => {
  it("keeps an image's origin, tag and digest in its new name", () => {
    const digest = `@sha256:${"a".repeat(64)}`;
    const moved = {
      [`quay.io/a/b:1${digest}`]: `quay.io/a/b:1${digest}`,
      "busybox:1.37": "docker.io/library/busybox:1.37",
      "docker.io/busybox": "docker.io/library/busybox",
      "velero/velero:v1": "docker.io/velero/velero:v1",
      "Other.example.test:8443/a": "other.example.test-8443/a",
    };
    for (const [image, path] of Object.entries(moved))
      assert.equal(redirectImage(airGap, image), `${registry}/${path}`);
  });

  it("leaves alone what is on its own hosts already", () => {
    for (const image of [
      `${registry}/ghcr.io/a:1`,
      "registry.example.test:5000/own:1",
      "factory.example.test/installer/a:1",
    ]) {
      assert.equal(redirectImage(airGap, image), image);
    }
    const imageFactoryURL = "https://factory.example.test/beta";
    const { url } = poolOf(poolFleet({ talos: { imageFactoryURL } }, behindGap())).machine.download;
    assert.ok(url.startsWith(`${imageFactoryURL}/image/`));
  });

  it("knows its own hosts", () => {
    assert.deepEqual(airGapHosts({ ...airGap, timeServers: ["ntp.acme.org", "2001:DB8::1"] }), [
      "registry.example.test:5000",
      "factory.example.test",
      "ntp.acme.org",
      "[2001:db8::1]",
    ]);
  });

  it("redirects the control plane, the charts, the goldens and a tenant's own images", () => {
    const objects = render(
      fleetOf({ images: { talosCsrSigner: "quay.io/own/signer:2" } }, { ...behindGap(generic), catalog: {} }),
    );
    const { spec } = only(objects, "KamajiControlPlane");
    assert.equal(spec.registry, `${registry}/registry.k8s.io`);
    assert.equal(spec.addons.konnectivity.agent.image, `${registry}/registry.k8s.io/kas-network-proxy/proxy-agent`);
    assert.equal(spec.deployment.extraContainers[0].image, `${registry}/quay.io/own/signer:2`);
    assert.deepEqual(only(objects, "HelmRepository", "acme-cilium").spec, {
      type: "oci",
      url: `oci://${registry}/charts`,
    });
    assert.equal(
      only(objects, "DataVolume", goldenNamed()).spec.source.http.url,
      `https://factory.example.test/image/${schematicID}/v1.13.6/openstack-amd64.raw.xz`,
    );
  });

  it("tries a pool's own mirrors after its registry, and the public one never", () => {
    const mirrors = {
      "docker.io": { endpoints: ["https://cache.example.test/"] },
      "*": { endpoints: ["https://all.example.test/v2/x"], overridePath: true },
    };
    const documents = machineConfig(render(fleetOf({}, behindGap({ registries: { mirrors } }))));
    const mirrorOf = (wanted) => documents.find(({ name }) => name === wanted);
    const urls = (name) => mirrorOf(name).endpoints.map(({ url }) => url);
    assert.deepEqual(urls("docker.io"), [
      "https://registry.example.test:5000/v2/mirror/docker.io",
      "https://cache.example.test/v2",
    ]);
    assert.deepEqual(urls("quay.io"), [
      "https://registry.example.test:5000/v2/mirror/quay.io",
      "https://all.example.test/v2/x",
    ]);
    for (const { skipFallback, endpoints } of mirroredRegistries.map(mirrorOf)) {
      assert.ok(skipFallback && endpoints.every(({ overridePath }) => overridePath));
    }
  });

  it("mirrors every registry that the charts' images come from", () => {
    const hosts = Object.values(charts).flatMap(({ images }) => images.map((image) => image.split("/")[0]));
    assert.deepEqual(
      hosts.filter((host) => !mirroredRegistries.includes(host)),
      [],
    );
  });

  it("never leaves a worker waiting for a public time server", () => {
    const timeOf = (platform) => machineConfig(render(fleetOf({}, { platform })))[0].machine.time;
    assert.deepEqual(timeOf({ airGap }), { disabled: true });
    assert.deepEqual(timeOf({ airGap: { ...airGap, timeServers: ["ntp.example.test"] } }), {
      servers: ["ntp.example.test"],
    });
    assert.equal(timeOf({}), undefined);
  });

  it("says why each of its settings replaces the workers", () => {
    const edits = {
      kubeletRepository: { registry: "other.example.test" },
      osImage: { imageFactoryURL: "https://other.example.test" },
      "platform.airGap.timeServers": { timeServers: ["10.0.0.3"] },
    };
    const before = poolOf(fleetOf({}, behindGap()));
    for (const [key, edit] of Object.entries(edits)) {
      const after = poolOf(fleetOf({}, behindGap({ airGap: { ...airGap, ...edit } })));
      assert.notEqual(templateNames(after).fingerprint, templateNames(before).fingerprint, key);
      assert.notEqual(builtFrom(after)[key], builtFrom(before)[key], key);
    }
  });

  it("keeps the template names that it was released with, whichever addons are on", () => {
    for (const addons of [{}, portableAddons]) {
      assert.equal(templateNames(poolOf(fleetOf({ addons }, behindGap(generic)))).fingerprint, "fff793572a");
    }
  });

  it("refuses a registry that is a URL, holds a password or is no host", () => {
    const withRegistry = (value) => fleetOf({}, behindGap({ airGap: { ...airGap, registry: value } }));
    const path = "platform.airGap.registry";
    refuses(withRegistry("https://r.example.test"), path, /no scheme/);
    refuses(withRegistry("mirror/images"), path, /Docker Hub/);
    assert.doesNotMatch(refuses(withRegistry("me:hush@r.example.test"), path, /password/).message, /hush/);
  });
});
