import assert from "node:assert/strict";
import { check, fleetOf, poolFleet, refuses } from "../../../support/fleets";
import { configOf, deleted, documentOf, sysctls, templateOf } from "./support";

const patched = (...patches) => fleetOf({ talos: { patches } });
const at = (path) => `tenants[0].talos.patches[0]${path}`;
const nested = (path, value) => path.split(".").reduceRight((inner, key) => ({ [key]: inner }), value);
const rule = (name) => ({ machine: { udev: { rules: [name] } } });
const inText = (patch) => `platform: {dataStore: a}\ntenants: [{name: a, namespace: a, talos: {patches: [${patch}]}}]`;

describe("talos.patches", () => {
  const layered = (own = [rule("tenant")], ofBase = [rule("base")]) => ({
    ...poolFleet(
      { talos: { patches: [rule("pool")] } },
      { platform: { talos: { patches: [rule("platform")] } } },
      { class: "near", talos: { patches: own } },
    ),
    classes: {
      base: { talos: { patches: ofBase }, nodeGroups: { md0: { talos: { patches: [rule("base's pool")] } } } },
      near: { class: "base", talos: { patches: [rule("near")] } },
    },
  });

  it("add up from the platform to the pool", () => {
    const order = ["platform", "base", "near", "tenant", "base's pool", "pool"];
    assert.deepEqual(configOf(layered())[0].machine.udev.rules, order);
  });

  it("are refused where they are written, by their index there", () => {
    const bad = { machine: { token: "x" } };
    refuses(layered([rule("a"), bad]), "tenants[0].talos.patches[1].machine.token", /rotate/);
    refuses(layered([], [bad]), "classes.base.talos.patches[0].machine.token", /reaches 1 tenant/);
    refuses(fleetOf({}, { platform: { talos: { patches: [bad] } } }), "platform.talos.patches[0].machine.token", /./);
    refuses(poolFleet({ talos: { patches: [bad] } }), "tenants[0].nodeGroups.md0.talos.patches[0].machine.token", /./);
  });

  it("rename the template only if the config changes", () => {
    const name = (fleet) => templateOf(fleet).metadata.name;
    assert.equal(name(patched()), name(fleetOf()));
    assert.equal(name(patched(sysctls({ a: 1, b: "2" }))), name(patched(sysctls({ b: 2 }), sysctls({ a: "1" }))));
    assert.notEqual(name(patched(sysctls({ a: 1 }))), name(patched(sysctls({ a: 2 }))));
  });

  it("are read as Talos reads YAML", () => {
    const text = `{machine: {nodeLabels: {a: on, b: 1.30}, files: [{path: /var/a, op: create, permissions: 0644}],
      kubelet: {registerWithFQDN: yes, extraConfig: {c: no, d: 0x10}}}}`.replace("\n", "");
    const { machine } = configOf(inText(text))[0];
    assert.deepEqual(machine.nodeLabels, { a: "on", b: "1.30" });
    assert.equal(machine.files[0].permissions, 0o644);
    assert.equal(machine.kubelet.registerWithFQDN, true);
    assert.deepEqual([machine.kubelet.extraConfig.c, machine.kubelet.extraConfig.d], ["no", 16]);
    assert.deepEqual(
      check(inText(text)).problems.map(({ path }) => path),
      ["c", "d"].map((unknown) => at(`.machine.kubelet.extraConfig.${unknown}`)),
    );
  });

  it("may be YAML text, with several documents", () => {
    const text =
      "machine: {sysctls: {a: 1}}\n---\napiVersion: v1alpha1\nkind: KmsgLogConfig\nname: b\nurl: tcp://10.0.0.1:1";
    assert.deepEqual(
      configOf(patched(text)).map((each) => each.name ?? each.machine.sysctls),
      [{ a: "1" }, "b"],
    );
  });

  it("keep any text as text, in keys and in values", () => {
    const texts = [
      "\n---\nkind: A",
      "\u0085a: b",
      "\u2028",
      '","a":"',
      "$&",
      "{{a}}",
      "<<",
      "on",
      "😀",
      "toJSON",
      "constructor",
    ];
    const values = Object.fromEntries(texts.map((text) => [text, text]));
    const [main, ...others] = configOf(JSON.stringify(patched(sysctls(values), sysctls(values))));
    assert.deepEqual([main.machine.sysctls, others], [values, []]);
  });

  const guarded = `machine.token machine.type machine.ca cluster.id cluster.secret cluster.token cluster.ca
    cluster.clusterName cluster.controlPlane.endpoint cluster.network.dnsDomain`.split(/\s+/);

  it("may not set or delete identity, tokens, CAs or the endpoint, and the refusal quotes no value", () => {
    for (const path of guarded) {
      const value = path.endsWith(".ca") ? { crt: "c2VjcmV0" } : "c2VjcmV0";
      assert.doesNotMatch(refuses(patched(nested(path, value)), at(`.${path}`), /Remove it/).message, /c2VjcmV0/);
      refuses(patched(nested(path, deleted)), at(`.${path}`), /would delete/);
    }
    refuses(patched(nested("machine.ca.crt", deleted)), at(".machine.ca.crt"), /would delete/);
    for (const path of ["machine.acceptedCAs", "cluster.acceptedCAs"])
      refuses(patched(nested(path, [{ crt: "a" }])), at(`.${path}`), /trustedCAs/);
  });

  it("may not reach them through a parent", () => {
    for (const path of ["machine", "cluster", "cluster.controlPlane", "cluster.network", "machine.network"]) {
      refuses(patched(nested(path, deleted)), at(`.${path}`), /would delete/);
      refuses(patched(nested(path, "text")), at(`.${path}`), /wants a map/);
      refuses(patched(nested(path, { $patch: "replace" })), at(`.${path}["$patch"]`), /only \$patch: delete/);
    }
    refuses(patched(deleted), at(""), /would delete/);
    assert.deepEqual(configOf(patched({ machine: null, cluster: {} })), configOf(fleetOf()));
  });

  const service = "acme.tenant-acme.svc";
  const file = (path) => ({ machine: { files: [{ path, op: "overwrite", content: "" }] } });
  const hosts = (entry) => nested("machine.network.extraHostEntries", [entry]);
  for (const [title, patch, path, message] of [
    [
      "a second main document",
      { documents: [sysctls({}), { cluster: { id: "a" } }] },
      ".documents[1].cluster.id",
      /identity/,
    ],
    ["the main document by a kind", documentOf("v1alpha1", { cluster: { id: "a" } }), ".kind", /not a kind/],
    [
      "a host entry for the endpoint",
      hosts({ ip: "10.0.0.1", aliases: [`a ${service}.`] }),
      ".machine.network.extraHostEntries[0].aliases[0]",
      /find their/,
    ],
    [
      "deleting the endpoint's entry",
      hosts({ ip: "10.0.0.1", ...deleted }),
      ".machine.network.extraHostEntries[0]",
      /would delete/,
    ],
    [
      "a document for the endpoint",
      documentOf("StaticHostConfig", { name: "10.0.0.1", hostnames: [service] }),
      ".hostnames[0]",
      /find their/,
    ],
    ["one name for all workers", documentOf("HostnameConfig", { hostname: "a" }), ".hostname", /same name/],
    ["another manager", documentOf("SideroLinkConfig", { apiUrl: "https://a.test" }), ".kind", /another manager/],
    [
      "a registry's password",
      documentOf("RegistryAuthConfig", { name: "a.test", password: "b" }),
      ".kind",
      /registryCredentials/,
    ],
    [
      "the same in the main document",
      nested("machine.registries.config.a.auth", { password: "b" }),
      ".machine.registries.config.a.auth",
      /registryCredentials/,
    ],
    [
      "a URL's password",
      nested("machine.env.https_proxy", "http://a:b@c.test"),
      ".machine.env.https_proxy",
      /proxy\.credentials/,
    ],
    ["the kubelet's CA file", file("/var/../etc/kubernetes/pki/ca.crt"), ".machine.files[0].path", /control plane/],
    ["a placeholder", sysctls({ a: "<secret:token>" }), ".machine.sysctls.a", /cannot refer/],
    [
      "a placeholder as a key",
      sysctls({ "<run-time:resolver>": "a" }),
      '.machine.sysctls["<run-time:resolver>"]',
      /cannot refer/,
    ],
    ["a JSON patch", [{ op: "add", path: "/machine/env", value: {} }], "", /JSON patch \(RFC 6902\)/],
    ["one of its operations", { op: "remove", path: "/machine/env" }, "", /JSON patch/],
    ["a JSON patch as text", '[{"op": "remove", "path": "/machine/env"}]', "", /JSON patch/],
    ["a misspelt key", nested("machine.sysctl", {}), ".machine.sysctl", /Write sysctls/],
    ["a misspelt kind", documentOf("UserVolumConfig", { name: "a" }), ".kind", /Write UserVolumeConfig/],
    ["a document without its name", documentOf("UserVolumeConfig", {}), ".name", /needs a name/],
    ["a bad duration", nested("machine.time.bootTimeout", 30), ".machine.time.bootTimeout", /90s/],
    ["a path as bare text", "patches/a.yaml", "", /- file:/],
    ["an empty patch", {}, "", /empty/],
    [
      "deleting what is not there",
      nested("machine.sysctls.a", deleted),
      ".machine.sysctls.a",
      /In pool md0: .*does not have/,
    ],
    [
      "another type",
      nested("machine.kubelet.extraConfig.evictionHard", "a"),
      ".machine.kubelet.extraConfig.evictionHard",
      /text into a map/,
    ],
    ["two resolvers", documentOf("ResolverConfig", {}), ".kind", /beside machine\.network\.nameservers/],
  ]) {
    it(`refuse ${title}`, () => void refuses(patched(patch), at(path), message));
  }

  it("refuse what the pool's Talos lacks, and name the pool for a patch of the platform", () => {
    const platform = { talos: { patches: [documentOf("EnvironmentConfig", { variables: { a: "b" } })] } };
    const fleet = poolFleet({ talos: { version: "v1.12.6" } }, { platform });
    refuses(fleet, "tenants[0].nodeGroups.md0", /platform's talos\.patches\[0\]\.kind: Talos v1\.12\.6 .* v1\.13/);
  });

  it("refuse a list of values for a flag before Talos 1.13", () => {
    const path = "machine.kubelet.extraArgs.feature-gates";
    const on = (version, value) => poolFleet({ talos: { version, patches: [nested(path, value)] } });
    const gate = "ImageVolume=true";
    refuses(on("v1.12.6", [gate]), `tenants[0].nodeGroups.md0.talos.patches[0].${path}`, /came with v1\.13/);
    assert.ok(check(on("v1.12.6", gate)).fleet);
    assert.ok(check(on("v1.13.6", [gate])).fleet);
  });

  it("refuse a volume's size in a form that the pool's Talos cannot read", () => {
    const on = (version, maxSize) => {
      const patches = [documentOf("VolumeConfig", { name: "EPHEMERAL", provisioning: { maxSize } })];
      return poolFleet({ talos: { version, patches } }, {}, { version: "v1.34" });
    };
    const path = "tenants[0].nodeGroups.md0.talos.patches[0].provisioning.maxSize";
    refuses(on("v1.11.5", "80%"), path, /came with v1\.12/);
    refuses(on("v1.12.6", "-5GB"), path, /came with v1\.13/);
    for (const fleet of [on("v1.11.5", "9GB"), on("v1.12.6", "80%"), on("v1.13.6", "-5%")])
      assert.ok(check(fleet).fleet);
  });

  it("refuse a system volume that both its document and the main one encrypt", () => {
    const encryption = { provider: "luks2", keys: [{ slot: 0, nodeID: {} }] };
    const volume = (name, rest) => documentOf("VolumeConfig", { name, ...rest });
    const main = nested("machine.systemDiskEncryption.ephemeral", encryption);
    refuses(patched(volume("EPHEMERAL", { encryption }), main), at(".kind"), /systemDiskEncryption\.ephemeral/);
    assert.ok(check(patched(volume("STATE", { encryption }), main)).fleet);
    assert.ok(check(patched(volume("EPHEMERAL", { provisioning: { maxSize: "9GB" } }), main)).fleet);
  });

  it("refuse what Talos protects in the kubelet, and more than they may hold", () => {
    const path = "machine.kubelet.extraConfig.authentication";
    refuses(
      poolFleet({ talos: { patches: [nested(path, {})] } }),
      `tenants[0].nodeGroups.md0.talos.patches[0].${path}`,
      /Talos sets/,
    );
    refuses(patched({ machine: { certSANs: Array(10_000).fill("a") } }), "tenants[0].talos.patches", /more than 10000/);
  });

  it("warn of a link's document that would leave workers without DHCP", () => {
    const link = documentOf("LinkConfig", { name: "eth1", mtu: 1400 });
    assert.match(check(patched(link)).problems[0].message, /DHCPv4Config/);
    assert.deepEqual(check(patched(link, documentOf("DHCPv4Config", { name: "eth0" }))).problems, []);
  });

  it("give template names that never change, as the keys for proxies and logins do", () => {
    const outbound = {
      proxy: { https: "http://proxy.test", noProxy: ["b.test", "a.test"], credentials: { secretName: "a" } },
      timeServers: ["time.test"],
      registryCredentials: { "docker.io": { secretName: "b" } },
    };
    const fleets = [
      layered(),
      patched(documentOf("KmsgLogConfig", { name: "a" }), sysctls({ a: 1 })),
      fleetOf(outbound),
    ];
    assert.deepEqual(
      fleets.map((fleet) => templateOf(fleet).metadata.name),
      ["acme-md0-d05a60c9c4", "acme-md0-11d4fd0c77", "acme-md0-d3d81af001"],
    );
  });

  it("warn where Talos's merge loses a value", () => {
    const volume = (provisioning) => documentOf("UserVolumeConfig", { name: "a", provisioning });
    const fleet = patched(volume({ minSize: "1GB" }), volume({ grow: true }), sysctls({ a: "1" }), sysctls({ a: "" }));
    assert.deepEqual(
      check(fleet).problems.map(({ severity, path }) => `${severity} ${path.replace(/.*patches/, "")}`),
      ["warning [1].provisioning.minSize", "warning [3].machine.sysctls.a"],
    );
  });
});
