import assert from "node:assert/strict";
import { rootCertificates } from "node:tls";
import { loadAll } from "js-yaml";
import { TenantCluster } from "../../../../components";
import { loginsIn } from "../../../../components/model/pool/logins";
import { runWithMocks } from "../../../../components/testing";
import { runPack, unknown } from "../../../policy/support/engine";
import { check, fleetOf, platform as usual, refuses, render, resolved } from "../../../support/fleets";
import { configOf, documentOf, templateOf } from "../patches/support";

const url = "http://proxy.example.test:3128";
const ref = (secretName, more?) => ({ secretName, ...more });
const platform = {
  proxy: { http: url, https: url, noProxy: [".example.test"], credentials: ref("proxy", { namespace: "shared" }) },
  timeServers: ["time.example.test"],
  trustedCAs: [rootCertificates[0]],
  registryCredentials: { "docker.io": ref("hub"), "b.example.test": ref("b") },
};
const withPlatform = (tenant?) => fleetOf(tenant, { platform });
const named = (config, kind) => config.filter((document) => document.kind === kind);

describe("a worker's proxy, time servers, CAs and logins", () => {
  it("come from the platform, and no_proxy has the cluster's own ranges and names", () => {
    const config = configOf(withPlatform());
    const { env, time } = config[0].machine;
    assert.deepEqual(env.no_proxy.split(","), [
      ...["localhost", "127.0.0.1", "10.243.0.0/16", "10.95.0.0/16", "<run-time:apiAddress>"],
      ...config[0].machine.network.extraHostEntries[0].aliases,
      ...[".svc", ".cluster.local", ".cozy.local", ".example.test"],
    ]);
    assert.match(env.https_proxy, /^http:\/\/<secret:shared.proxy.1.username>:<.*password>@proxy.example.test:3128$/);
    assert.deepEqual(time, { servers: ["time.example.test"] });
    assert.equal(named(config, "TrustedRootsConfig")[0].certificates, `${rootCertificates[0]}\n`);
    assert.deepEqual(
      named(config, "RegistryAuthConfig").map(({ name }) => name),
      ["b.example.test", "registry-1.docker.io"],
    );
  });

  it("can each be switched off by a tenant, which then has the templates that it had without them", () => {
    const off = {
      proxy: { http: "", https: "" },
      timeServers: [],
      trustedCAs: [],
      registryCredentials: { "registry-1.docker.io": ref(""), "b.example.test": ref("") },
    };
    assert.deepEqual(render(withPlatform(off)), render(fleetOf()));
  });

  it("never send the platform's login to a tenant's own proxy", () => {
    const envOf = (proxy) => configOf(withPlatform({ proxy }))[0].machine.env;
    assert.equal(envOf({ https: "http://own.test" }).https_proxy, "http://own.test");
    assert.match(envOf({ noProxy: ["own.test"] }).https_proxy, /shared.proxy/);
  });

  it("take the time from timeServers behind an air gap", () => {
    const airGap = { registry: "registry.example.test", imageFactoryURL: "https://files.example.test" };
    const timeOf = (tenant) => configOf(fleetOf(tenant, { platform: { airGap } }))[0].machine.time;
    assert.deepEqual(
      [timeOf({}), timeOf({ timeServers: ["10.0.0.1"] })],
      [{ disabled: true }, { servers: ["10.0.0.1"] }],
    );
  });

  it("take in noProxy only what Go can match", () => {
    const fleet = (...noProxy) => fleetOf({ proxy: { https: url, noProxy } });
    const read = ["*", "*.a.test", "a.test:5000", "10.0.0.1", "10.0.0.1:5000", "fd00::1", "[fd00::1]:5000"];
    assert.deepEqual(check(fleet(...read)).problems, []);
    for (const entry of ["192.168.1", "*.168.1.1", "10.0.0.256", "10.0.0.01", "[fd00::1]"])
      refuses(fleet(entry), "tenants[0].proxy.noProxy[0]", /10\.0\.0\.0\/8/);
  });

  it("refuse a password in a file without quoting it, and other mistakes", () => {
    for (const [tenant, path, message] of [
      [{ proxy: { https: "http://a:hunter2@proxy.test" } }, "proxy.https", /proxy\.credentials/],
      [{ proxy: { https: "a:hunter2/x@proxy.test" } }, "proxy.https", /proxy\.credentials/],
      [{ proxy: { https: "proxy.test:3128" } }, "proxy.https", /like http:/],
      [{ proxy: { noProxy: ["a.test,b.test"] } }, "proxy.noProxy[0]", /one in each item/],
      [
        { proxy: { noProxy: ["fd00::/8", "::1", "10.0.0.0/33"] } },
        "proxy.noProxy[2]",
        /not a host, a domain or a range/,
      ],
      [
        { registryCredentials: { a: ref("a", { password: "hunter2" }) } },
        "registryCredentials.a.password",
        /secretName/,
      ],
      [{ trustedCAs: [rootCertificates[0].replace(/\n.*\n/, "\n")] }, "trustedCAs[0]", /not a whole PEM/],
    ]) {
      assert.doesNotMatch(refuses(fleetOf(tenant), `tenants[0].${path}`, message).message, /hunter2/);
    }
    assert.match(check(fleetOf({ proxy: { http: url } })).problems[0].message, /pulled by HTTPS/);
  });

  for (const version of ["v1.11.5", "v1.13.6"]) {
    it(`are read from each form of Secret for Talos ${version}, and can be read back`, async () => {
      const secret = (namespace, name, stringData) => ({
        apiVersion: "v1",
        kind: "Secret",
        metadata: { namespace, name },
        stringData,
      });
      const auths = { "https://index.docker.io/v1/": { auth: Buffer.from("hub:{\n a:b\n}\n").toString("base64") } };
      const live = [
        secret("shared", "proxy", { username: "a@b", password: "p:/@ $&%" }),
        secret("tenant-acme", "hub", { ".dockerconfigjson": JSON.stringify({ auths }) }),
        secret("tenant-acme", "b", { username: "robot\n", password: "<secret:token>\n" }),
      ];
      const tenant = { name: "acme", namespace: "tenant-acme", version: "v1.34", talos: { version } };
      const program = () => new TenantCluster("acme", { ...tenant, platform: { ...usual, ...platform } });
      const { resources } = await runWithMocks(program, { live });
      const { metadata, spec } = resources.find(({ type }) => type.includes("TalosConfigTemplate")).inputs;
      const { cluster } = resolved(withPlatform(tenant)).tenants[0].tenant.controlPlane;
      assert.equal(metadata.name, templateOf(withPlatform(tenant)).metadata.name);
      assert.deepEqual(loginsIn(loadAll(spec.template.spec.data), cluster), {
        "proxy.credentials": { username: "a@b", password: "p:/@ $&%" },
        "registryCredentials.b.example.test": { username: "robot", password: "<secret:token>" },
        "registryCredentials.registry-1.docker.io": { username: "hub", password: "{\n a:b\n}" },
      });
    });
  }
});

describe("the policies, whether or not the config's text is known", () => {
  function judged(pack, rule, fleet) {
    const objects = render(fleet);
    const known = runPack(pack, objects, {}, rule)[rule] ?? [];
    objects.find(({ kind }) => kind === "TalosConfigTemplate").spec.template.spec.data = unknown;
    return [known, runPack(pack, objects, {}, rule)[rule] ?? []].map((messages) => messages.join("\n"));
  }

  it("admit logins that come from Secrets, and no other", () => {
    assert.deepEqual(judged("invariants", "no-credentials", withPlatform()), ["", ""]);
    const template = templateOf(withPlatform());
    const { spec } = template.spec.template;
    spec.data = spec.data.replace("@proxy.example.test", "@other.test").replace('"b.example.test"', '"c.test"');
    const [inUrl, ofRegistry] = runPack("invariants", [template], {}, "no-credentials")["no-credentials"];
    assert.match(inUrl, /a URL with a password/);
    assert.match(ofRegistry, /"c.test"/);
  });

  const airGap = { registry: "registry.example.test", imageFactoryURL: "https://files.example.test" };
  for (const [pack, rule, patch, message] of [
    ["invariants", "kubelet-matches-pool", { machine: { kubelet: { image: "a.test/kubelet:v1.30.0" } } }, /v1.30.0/],
    [
      "production",
      "tls-verified",
      documentOf("RegistryTLSConfig", { name: "a.test", insecureSkipVerify: true }),
      /"a.test"/,
    ],
    [
      "production",
      "air-gap",
      documentOf("KmsgLogConfig", { name: "a", url: "tcp://logs.vendor.com:1" }),
      /logs.vendor.com/,
    ],
    ["production", "air-gap", { machine: { pods: [{ spec: { containers: [{ image: "quay.io/a/b" }] } }] } }, /quay.io/],
    ["production", "air-gap", { machine: { time: { $patch: "delete" } } }, /time.cloudflare.com/],
  ]) {
    it(`judge the patched config: ${rule} finds ${message}`, () => {
      const fleet = (patches) =>
        fleetOf({ talos: { patches } }, { platform: { airGap, ...platform, timeServers: [] } });
      for (const said of judged(pack, rule, fleet([patch]))) assert.match(said, message);
      for (const said of judged(pack, rule, fleet([{ machine: {} }]))) assert.equal(said, "");
    });
  }
});
