import assert from "node:assert/strict";
import { rootCertificates } from "node:tls";
import { redact } from "../../../../components/base/checks/problems";
import { fileRules } from "../../../../components/base/checks/rules/files";
import { renderFleet } from "../../../../components/model/fleet/render";
import { check, fleetOf, golden, only, poolFleet, refuses, render } from "../../../support/fleets";
import { head } from "./samples";

const tenant = (rest) => `${head}tenants:\n  - { name: acme, namespace: b, ${rest} }\n`;
const onPlatform = (platform) => fleetOf({}, { platform });
const apiServer = (settings) => fleetOf({ controlPlane: { apiServer: settings } });
const volume = (item, more = {}) => ({
  name: "v",
  secret: { secretName: "s", items: [{ key: "k", path: "p", ...item }], ...more },
});
const item = (fields) => apiServer({ extraVolumes: [volume(fields)] });
const mount = (fields) =>
  apiServer({ extraVolumes: [volume({})], extraVolumeMounts: [{ name: "v", mountPath: "/v", ...fields }] });
const mirror = (url, host = "docker.io") => fleetOf({ talos: { registryMirrors: { [host]: { endpoints: [url] } } } });
const spread = (fields) =>
  onPlatform({
    topologySpreadConstraints: [{ maxSkew: 1, topologyKey: "zone", whenUnsatisfiable: "ScheduleAnyway", ...fields }],
  });
const values = (valuesOverride) => fleetOf({ addons: { cilium: { valuesOverride } } });
const scheduler = (resources) => fleetOf({ controlPlane: { scheduler: { resources } } });
const parameter = (text) => poolFleet({ kernelModules: [{ name: "m", parameters: [text] }] });

/** The findings of this page's rules, in a fleet that must still load. */
function hazardsOf(fleet) {
  const loaded = check(typeof fleet === "string" ? fleet : JSON.stringify(fleet));
  assert.ok(loaded.fleet, JSON.stringify(loaded.problems));
  return loaded.problems.filter(({ rule }) => fileRules.hazards.includes(rule));
}

describe("values that a release accepted, but that cannot be read as they are meant", () => {
  /** For each rule: a fleet, the end of the finding's path, and a part of its message. */
  const cases = {
    "leading-zero": [
      [tenant('controlPlane: { replicas: "010" }'), "replicas", /taken as 10, .* 8 to Helm/],
      [tenant("nodeGroups: { a: { resources: { cpu: 010, memory: 4Gi } } }"), "cpu", /taken as 10/],
      [tenant("nodeGroups: { a: { maxSurge: 010 } }"), "maxSurge", /taken as 10/],
      [tenant("nodeHealthCheck: { maxUnhealthy: 012 }"), "maxUnhealthy", /taken as 12/],
      [tenant("version: 1.35.06"), "version", /Write 1\.35\.6\./],
      [poolFleet({ version: "v01.035.6" }), "md0.version", /Write v1\.35\.6\./],
      [onPlatform({ versions: { "v1.35": "v1.35.09" } }), '["v1.35"]', /Write v1\.35\.9\./],
      [fleetOf({ talos: { version: "v1.13.06" } }), "talos.version", /Write v1\.13\.6\./],
      [poolFleet({ osImage: { factory: { version: "v1.14.0-rc.01" } } }), "factory.version", /Write v1\.14\.0-rc\.1\./],
      [{ catalog: { images: [golden("v1.13.06")] } }, "images[0].version", /Write v1\.13\.6\./],
    ],
    "null-key": [[tenant("nodeGroups: { ~: {} }"), "nodeGroups.null", /Write a name/]],
    "broken-character": [[values({ a: ["x\ud83d"] }), "a[0]", /\\ud83d, half of a character/]],
    "host-form": [
      [fleetOf({ host: "10.0.0.1" }), "tenants[0].host", /Give a DNS name/],
      [onPlatform({ host: "10.0.0.1" }), "platform.host", /Give a DNS name/],
      [fleetOf({ addons: { ingressNginx: { enabled: true, hosts: ["*.10.0.0.1"] } } }), "hosts[0]", /DNS name/],
      [onPlatform({ resolver: "::ffff:010.0.0.1" }), "resolver", /leading zeros/],
      [mirror("https://010.0.0.1"), "endpoints[0]", /plainly written address/],
      [mirror("https://m.test/%zz"), "endpoints[0]", /%25/],
      [mirror("https://m.test", "a.test:99999"), '["a.test:99999"]', /port/],
    ],
    "kubernetes-name": [
      [onPlatform({ monitoringNamespace: "a.b" }), "platform.monitoringNamespace", /no namespace/],
      [
        fleetOf({ platform: { monitoringNamespace: "a.b" } }),
        "tenants[0].platform.monitoringNamespace",
        /no namespace/,
      ],
      [poolFleet({ gpus: [{ name: "../.." }] }), "gpus[0].name", /offer a device/],
      [item({ key: "a b" }), "key", /cannot be a key/],
    ],
    "volume-path": [
      ...["../x", "/x", "a/../x", "..x"].map((path) => [item({ path }), "path", /inside the volume/]),
      ...["/abs", "a/.."].map((subPath) => [mount({ subPath }), "subPath", /inside the volume/]),
      [mount({ mountPath: "/etc/kubernetes/pki" }), "mountPath", /Kamaji mounts/],
    ],
    spread: [
      [spread({ topologyKey: "a b $(x)" }), "Constraints[0]", /key of a label/],
      [spread({ minDomains: 2 }), "Constraints[0]", /use DoNotSchedule/],
    ],
    "quantity-range": [
      [poolFleet({ diskSize: "8Ei" }), "diskSize", /less than 1Pi/],
      [apiServer({ resources: { cpu: "1n" } }), "cpu", /whole millicores/],
      [scheduler({ cpu: "5m" }), "cpu", /at least 10m/],
      [scheduler({ memory: "1Ki" }), "memory", /at least 6Mi/],
      [scheduler({ "ephemeral-storage": "200Ki" }), "storage", /at least 1Mi/],
    ],
    "object-size": [
      [values({ a: "a".repeat(2 ** 20) }), "tenants[0]", /HelmRelease acme-cilium would have 10\d\d KiB/],
      [parameter("é".repeat(50_000)), "nodeGroups.md0", /of annotations/],
    ],
  };

  for (const rule of fileRules.hazards) {
    it(`are the hazard ${rule}, and the fleet still loads`, () => {
      for (const [fleet, path, message] of cases[rule]) {
        const found = hazardsOf(fleet);
        assert.deepEqual(
          found.map((problem) => problem.rule),
          [rule],
          `${path} ${message}`,
        );
        assert.ok(found[0].path.endsWith(path), found[0].path);
        assert.match(found[0].message, message);
      }
    });
  }

  it("do not include their harmless neighbours", () => {
    for (const fleet of [
      tenant('shard: 010, controlPlane: { replicas: "03" }, nodeGroups: { 010: { maxSurge: 0, diskSize: 020Gi } }'),
      fleetOf({ host: "10.0.0.1.nip.io", talos: { version: "v1.13.10" } }),
      fleetOf({ talos: { version: "v1.14.0-alpha.0" } }),
      mirror("http://[fd00::1]:5000/a%20b", "10.0.0.1:5000"),
      item({ key: ".a..b", path: "a..b/..c" }),
      mount({ subPath: "..a" }),
      values({ null: "😀", a: "a".repeat(900_000) }),
    ])
      assert.deepEqual(hazardsOf(fleet), []);
  });

  it("do not include a file mode in quotes, which is octal too", () => {
    const objects = render(apiServer({ extraVolumes: [volume({ mode: "0644" }, { defaultMode: "0400" })] }));
    const { secret } = only(objects, "KamajiControlPlane").spec.deployment.extraVolumes.at(-1);
    assert.deepEqual([secret.defaultMode, secret.items[0].mode], [0o400, 0o644]);
  });
});

describe("a machine config", () => {
  const template = (text) => only(renderFleet(check(JSON.stringify(parameter(text))).fleet), "TalosConfigTemplate");

  it("keeps the name and the escapes that release 0.1.0 gave characters up to U+FFFF", () => {
    const { metadata, spec } = template("x=é\uffff\\ud83d");
    assert.equal(metadata.name, "acme-md0-45eba09cd1");
    assert.ok(spec.template.spec.data.includes(String.raw`"x=\u00e9\uffff\\ud83d"`));
  });

  it("holds any other character as it is, under another name than the text that no worker could read", () => {
    const { metadata, spec } = template("x=😀");
    assert.notEqual(metadata.name, "acme-md0-ce45ea0c94");
    assert.ok(spec.template.spec.data.includes('"x=😀"'));
  });
});

describe("a long text of one character", () => {
  const spaces = " ".repeat(1_000_000);
  const ca = (text) => JSON.stringify(onPlatform({ registries: { config: { a: { tls: { ca: text } } } } }));

  it("is refused where it does not belong", () => {
    refuses(ca(`-----${spaces}x`), "platform.registries.config.a.tls.ca", /not a PEM certificate/);
    const reserved = poolFleet({ kubelet: { kubeReservedCpu: `${"1".repeat(1_000_000)}x` } });
    refuses(JSON.stringify(reserved), "tenants[0].nodeGroups.md0.kubelet.kubeReservedCpu", /not whole millicores/);
  });

  it("is still dropped around a certificate's lines", () => {
    const [pem] = rootCertificates;
    assert.deepEqual(render(ca(pem.replace("\n", `${spaces}\r\n\t `))), render(ca(pem)));
  });

  it("hides no credential behind it", () => {
    for (const run of [":", "//:", ".", "/"].map((piece) => piece.repeat(300_000)))
      assert.doesNotMatch(redact(`https://user:hunter2@host ${run} https://host?hunter2`), /hunter2/);
  });
});
