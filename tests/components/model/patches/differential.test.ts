/** Compares our merge with the real talosctl's, which knows the documents of Talos 1.12. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { rootCertificates } from "node:tls";
import fc from "fast-check";
import { loadAll } from "js-yaml";
import { machineConfigText } from "../../../../components/model/pool/machine-config";
import { findCondaProgram } from "../../../../sandbox/tools/conda";
import { check, poolFleet, resolved } from "../../../support/fleets";
import { scratchFolder } from "../../../support/folders";
import { deleted, documentOf } from "./support";

const token = "abcdef.0123456789abcdef";
const tokens = { token, bootstrapToken: token, clusterId: "a".repeat(32), clusterSecret: "b".repeat(32) };
const ca = Buffer.from(rootCertificates[0]).toString("base64");
const inputs = { apiAddress: "10.96.0.7", resolver: "10.96.0.10", talosCa: ca, kubernetesCa: ca };
const textOf = (fleet, logins?) =>
  machineConfigText(resolved(fleet).tenants[0].tenant.pools[0], tokens, inputs, logins);

const oneOf = fc.constantFrom;
const some = (keys) => fc.record(keys, { requiredKeys: [] });
const few = (item) => fc.array(item, { minLength: 1, maxLength: 2 });
const orDeleted = (value) => fc.oneof({ arbitrary: value, weight: 6 }, { arbitrary: fc.constant(deleted), weight: 1 });
const word = oneOf("a", "b", "", 0, 7, true, "on", "x: y\n#");
const words = fc.dictionary(oneOf("a", "b.c"), orDeleted(word), { noNullPrototype: true });
const address = oneOf("10.0.0.1", "10.0.0.2");
const link = oneOf("eth1", "eth2");

const device = fc.oneof(
  link.map((name) => ({ interface: name, ...deleted })),
  ...[{ interface: link }, { interface: link }, { deviceSelector: fc.record({ driver: oneOf("a", "b") }) }].map((id) =>
    fc.record(
      {
        ...id,
        mtu: oneOf(0, 1400),
        dhcp: fc.boolean(),
        addresses: few(oneOf("10.1.0.1/24", "10.2.0.1/24")),
        vlans: few(fc.record({ vlanId: oneOf(1, 2), mtu: oneOf(0, 1300, 1400) })),
      },
      { requiredKeys: Object.keys(id) },
    ),
  ),
);

const main = fc.record({
  machine: some({
    sysctls: orDeleted(words),
    certSANs: orDeleted(few(address)),
    time: orDeleted(some({ disabled: fc.boolean(), servers: orDeleted(few(address)) })),
    install: some({ disk: oneOf("", "/dev/sda"), wipe: orDeleted(fc.boolean()) }),
    kernel: some({ modules: few(oneOf({ name: "a" }, { name: "b", parameters: ["c"] }, { name: "a", ...deleted })) }),
    network: some({ nameservers: orDeleted(few(address)), interfaces: few(device) }),
    registries: some({
      mirrors: some({
        "a.test": orDeleted(some({ skipFallback: fc.boolean(), endpoints: few(oneOf("https://b.test")) })),
      }),
    }),
    kubelet: some({
      extraArgs: fc.dictionary(oneOf("v", "w"), orDeleted(oneOf("1", "2")), { noNullPrototype: true }),
      extraConfig: some({
        maxPods: orDeleted(oneOf(0, 50, 60)),
        failSwapOn: fc.boolean(),
        allowedUnsafeSysctls: few(oneOf("a", "b")),
        evictionHard: orDeleted(some({ "nodefs.available": orDeleted(oneOf("", "1%")), other: oneOf("2%", 3) })),
      }),
    }),
  }),
});

const named = (kind, name, keys) =>
  fc.tuple(name, orDeleted(some(keys))).map(([chosen, rest]) => documentOf(kind, { name: chosen, ...rest }));

const other = fc.oneof(
  named("RegistryMirrorConfig", oneOf("docker.io", "b.test"), {
    skipFallback: orDeleted(fc.boolean()),
    endpoints: few(fc.record({ url: oneOf("https://c.test", "https://d.test") })),
  }),
  named("ExtensionServiceConfig", oneOf("a"), {
    environment: few(oneOf("A=1", "B=2")),
    configFiles: few(fc.record({ mountPath: oneOf("/a", "/b"), content: oneOf("", "1", "2") })),
  }),
  named("UserVolumeConfig", oneOf("a"), {
    provisioning: some({
      minSize: oneOf("1GB", "2GiB"),
      grow: fc.boolean(),
      diskSelector: some({ match: oneOf("!system_disk") }),
    }),
  }),
  named("NetworkRuleConfig", oneOf("a"), {
    portSelector: fc.record({ ports: few(oneOf(80, "90-99")), protocol: oneOf("tcp", "udp") }),
    ingress: few(fc.record({ subnet: oneOf("10.0.0.0/8", "10.1.0.0/16") })),
  }),
);

const base = { registryMirrors: { "docker.io": { endpoints: ["https://mirror.test"] } } };
const fleetWith = (patches) => poolFleet({ talos: { ...base, patches } });
const isAccepted = (patches) => check(fleetWith(patches)).fleet !== undefined;

describe("the real talosctl", function () {
  const program = findCondaProgram("talosctl");
  const write = scratchFolder();
  let folder;
  beforeEach(() => (folder = write({})));
  before(function () {
    if (!program) this.skip();
  });

  const talosctl = (...args) => execFileSync(program, args, { encoding: "utf8", stdio: "pipe", env: { HOME: folder } });
  function saved(text) {
    writeFileSync(join(folder, "config.yaml"), text);
    return join(folder, "config.yaml");
  }
  /** With a patch that changes nothing, so that Talos writes the config in its own spelling even if there is no other. */
  function patchedByTalos(text, patches) {
    const flags = [...patches, { machine: {} }].flatMap((patch) => ["--patch", JSON.stringify(patch)]);
    return loadAll(talosctl("machineconfig", "patch", saved(text), ...flags));
  }

  it("gives the same config for seeded lists of patches, and refuses the same", () => {
    const unpatched = textOf(fleetWith([]));
    const lists = fc.sample(fc.array(fc.oneof(main, other), { minLength: 14, maxLength: 14 }), {
      seed: 18,
      numRuns: 16,
    });
    const seen = { applied: 0, deletions: 0, refused: 0 };
    for (const list of JSON.parse(JSON.stringify(lists))) {
      const kept = [];
      let refused;
      for (const patch of list) {
        if (isAccepted([...kept, patch])) kept.push(patch);
        else if (patch.machine) refused = [...kept, patch];
      }
      assert.deepEqual(
        patchedByTalos(textOf(fleetWith(kept)), []),
        patchedByTalos(unpatched, kept),
        JSON.stringify(kept),
      );
      if (refused)
        assert.throws(() => patchedByTalos(unpatched, refused), /lookup failed|mismatch/, JSON.stringify(refused));
      seen.applied += kept.length;
      seen.deletions += JSON.stringify(kept).split("$patch").length - 1;
      seen.refused += Number(Boolean(refused));
    }
    assert.ok(seen.applied > 100 && seen.deletions > 20 && seen.refused > 8, JSON.stringify(seen));
  });

  for (const version of ["v1.11.5", "v1.13.6"]) {
    it(`validates a config for ${version} with patches, a proxy, time servers, CAs and logins`, () => {
      const secret = { secretName: "login" };
      const patches = [
        { machine: { files: [{ path: "/var/a", op: "create", permissions: 0o644, content: "é 😀\n" }] } },
        documentOf("ExtensionServiceConfig", { name: "a", environment: ["A=1"] }),
      ];
      const tenant = {
        version: "v1.34",
        talos: { ...base, version, patches },
        proxy: { http: "http://proxy.test:3128", https: "http://proxy.test:3128", credentials: secret },
        timeServers: ["time.test"],
        trustedCAs: rootCertificates.slice(0, 2),
        registryCredentials: { "mirror.test": secret },
      };
      const login = { username: "a@b", password: '"p:/@ $&\n' };
      const text = textOf(poolFleet({}, {}, tenant), {
        "proxy.credentials": login,
        "registryCredentials.mirror.test": login,
      });
      assert.match(talosctl("validate", "--mode", "cloud", "--strict", "--config", saved(text)), /is valid/);
    });
  }
});
