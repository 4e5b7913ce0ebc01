import assert from "node:assert/strict";
import { toYaml } from "../../components/base/kubernetes/manifest";
import { publicHosts } from "../../policy/air-gap";
import { config, configText, controlPlane, helmRelease, installer, kubelet } from "./support/hand-written";

const hosts = (manifest, allowed?) => [...new Set(publicHosts(manifest, allowed).map(({ host }) => host))].sort();
const inValues = (values, allowed?) => hosts(helmRelease(values), allowed);

describe("publicHosts", () => {
  it("gives each host with the field that names it", () => {
    assert.deepEqual(publicHosts(helmRelease({ chart: "oci://ghcr.io/charts" })), [
      { host: "ghcr.io", place: "spec.values.chart" },
    ]);
  });

  for (const [values, host] of [
    [{ image: "busybox" }, "docker.io"],
    [{ image: "busybox:1.37.0" }, "docker.io"],
    [{ sidecarImage: "library/busybox:1.37" }, "docker.io"],
    [{ image: { repository: "coredns/coredns" } }, "docker.io"],
    [{ image: { registry: "quay.io", repository: "cilium/cilium" } }, "quay.io"],
    [{ driver: { repository: "nvcr.io/nvidia", image: "driver" } }, "nvcr.io"],
    [{ global: { imageRegistry: "public.ecr.aws" } }, "public.ecr.aws"],
    [{ image: "images.acme.org:5000/app" }, "images.acme.org"],
    [{ image: "images.acme.org:5000/app:v1" }, "images.acme.org"],
    [{ args: ["--helper=public.ecr.aws/x/helper:v1"] }, "public.ecr.aws"],
    [{ env: [{ name: "HELPER", value: "quay.io/x/helper" }] }, "quay.io"],
    [{ script: "curl https://robot:pass@Get.Acme.org:8443/install?a=b | sh" }, "get.acme.org"],
    [{ url: "https://registry.test/?by=someone@mail.test https://8.8.8.8/dns" }, "8.8.8.8"],
    [{ url: "https://acme.org/users/me@home.test" }, "acme.org"],
    [{ url: "https://[2001:4860:4860::8888]/dns" }, "[2001:4860:4860::8888]"],
    [{ url: "https://acme.svc.example.org" }, "acme.svc.example.org"],
    [{ patch: '[{"op": "add", "value": {"image": "nginx"}}]' }, "docker.io"],
    [{ objects: toYaml({ kind: "Pod", spec: { containers: [{ image: "nginx" }] } }) }, "docker.io"],
  ]) {
    it(`finds ${host} in ${JSON.stringify(values)}`, () => assert.deepEqual(inValues(values), [host]));
  }

  it("takes no API group, label, driver or incoming name for a host", () => {
    const values = {
      apiVersion: "cluster.x-k8s.io/v1beta1",
      apiGroups: ["storage.k8s.io"],
      labels: { "ghcr.io/role": "a", "cozystack.io/repository": "system" },
      selector: "cluster.x-k8s.io/cluster-name=acme",
      taint: "node-role.kubernetes.io/control-plane:NoSchedule",
      gpu: "nvidia.com/AD102GL_L40S",
      driver: "csi.kubevirt.io",
      host: "shop.acme.org",
      socket: "unix:///csi/csi.sock",
      text: toYaml({ "node.kubernetes.io/role": "worker", b: 1 }),
      json: '{"kubernetes.io/os":"linux"}',
    };
    assert.deepEqual(inValues(values), []);
  });

  it("takes no private name or address for a public one", () => {
    const names = [
      "localhost:8000",
      "registry",
      "a.b.svc",
      "a.b.svc.cozy.local",
      "logs.tenant-root:9428",
      "r.internal",
    ];
    const addresses = ["10.0.0.1", "192.168.1.1:5000", "127.0.0.1", "[fd00::1]:5000"];
    assert.deepEqual(inValues({ urls: [...names, ...addresses].map((host) => `https://${host}/x`) }), []);
  });

  it("does not take the origin in a mirrored image's path for its host", () => {
    const values = { image: "r.acme.org:5000/docker.io/library/busybox:1", also: "r.acme.org/ghcr.io/a/b:v1" };
    assert.deepEqual(inValues(values), ["r.acme.org"]);
    assert.deepEqual(inValues(values, ["r.acme.org:5000"]), []);
    assert.deepEqual(inValues({ image: { registry: "r.test", repository: "docker.io/library/busybox" } }), []);
  });

  it("lets a wildcard cover only what is under it", () => {
    const urls = ["a.b.acme.org", "acme.org", "notacme.org"].map((host) => `https://${host}`);
    assert.deepEqual(inValues({ urls }, ["*.acme.org"]), ["acme.org", "notacme.org"]);
  });

  it("counts each image of a control plane that is left to its default", () => {
    const image = { image: "r.test/konnectivity" };
    const own = { containers: [], registry: "r.test/registry.k8s.io" };
    const places = (settings) => publicHosts(controlPlane({ ...own, ...settings })).map(({ place }) => place);
    assert.deepEqual(places({ addons: { konnectivity: { server: image, agent: image } } }), []);
    assert.deepEqual(places({ registry: undefined, addons: { konnectivity: { server: image }, coreDNS: {} } }), [
      "the default of spec.registry",
      "the default of spec.addons.konnectivity.agent.image",
      "the default of spec.addons.coreDNS.imageRepository",
    ]);
  });

  describe("in a machine config", () => {
    const images = { kubeletImage: `r.test/${kubelet()}`, installerImage: `r.test/${installer()}` };
    const mirror = (name, url, skipFallback = true) => ({
      kind: "RegistryMirrorConfig",
      name,
      endpoints: [{ url }],
      skipFallback,
    });
    const inConfig = (main, ...more) =>
      hosts(config({ data: configText({ time: { disabled: true }, ...main }, ...more) }));

    it("counts a mirror's endpoints and not its name, in both forms", () => {
      assert.deepEqual(inConfig(images, mirror("registry.k8s.io", "https://r.test/v2/registry.k8s.io")), []);
      assert.deepEqual(inConfig(images, mirror("registry.k8s.io", "https://mirror.gcr.io")), ["mirror.gcr.io"]);
      const mirrors = { "registry.k8s.io": { endpoints: ["https://mirror.gcr.io"], skipFallback: true } };
      assert.deepEqual(inConfig({ ...images, registries: { mirrors } }), ["mirror.gcr.io"]);
    });

    it("counts the time servers, whose default is public", () => {
      const withTime = (time) => inConfig({ time }, mirror("*", "https://r.test"));
      assert.deepEqual(withTime({}), ["time.cloudflare.com"]);
      assert.deepEqual(withTime({ servers: ["10.0.0.1", "fd00::1", "/dev/ptp0", "pool.ntp.org"] }), ["pool.ntp.org"]);
    });

    it("counts an image, the pause image among them, unless its mirror never falls back", () => {
      assert.deepEqual(inConfig(images), ["registry.k8s.io"]);
      assert.deepEqual(inConfig({}, mirror("*", "https://r.test")), []);
      assert.deepEqual(inConfig({}, mirror("*", "https://r.test"), mirror("ghcr.io", "https://r.test", false)), [
        "ghcr.io",
      ]);
    });
  });
});
