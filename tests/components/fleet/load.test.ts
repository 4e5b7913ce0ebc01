import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import fc from "fast-check";
import { UnreadableFleet } from "../../../components/fleet/files";
import { loadFleet } from "../../../components/fleet/load";
import { renderFleet } from "../../../components/fleet/render";
import { toYaml } from "../../../components/values/manifest";
import { check, fleetOf, platform, poolFleet, refuses, render, resolved } from "../../support/fleets";
import { projectRoot } from "../../support/shared-data";

const head = "platform: {dataStore: tenant-root}\n";
const places = (text) => check(text).problems.map(({ line, path }) => `${line} ${path}`);

describe("loading a fleet", () => {
  let dir;
  beforeEach(() => (dir = mkdtempSync(join(tmpdir(), "fleet-"))));
  afterEach(() => rmSync(dir, { recursive: true }));
  function folder(files) {
    for (const [name, content] of Object.entries(files)) writeFileSync(join(dir, name), content);
    return loadFleet(dir);
  }

  for (const stack of ["sandbox", "staging", "production"]) {
    it(`finds nothing wrong with stacks/${stack}`, () => {
      const { fleet, problems } = loadFleet(join(projectRoot, "stacks", stack));
      assert.deepEqual(problems, []);
      assert.ok(fleet.tenants.length >= 2);
    });
  }

  it("lists every problem at once, each on its line, the rules between fields included", () => {
    const text = `${head}catalog:
  storage: 6GB
tenants:
  - name: acme
    namespace: tenant-acme
    verison: v1.35
    nodeGroups:
      md0:
        minReplicas: 5
        maxReplicas: 2
        diskSize: [20Gi]
  - name: Globex
    namespace: tenant-globex
    nodeGroups: {md0: {instanceType: u9.huge}}
  - name: initech
`;
    assert.deepEqual(places(text), [
      "3 catalog.storage",
      "7 tenants[0].verison",
      "10 tenants[0].nodeGroups.md0.minReplicas",
      "12 tenants[0].nodeGroups.md0.diskSize",
      "13 tenants[1].name",
      "15 tenants[1].nodeGroups.md0.instanceType",
      "16 tenants[2].namespace",
    ]);
    assert.equal(check(text).fleet, undefined);
  });

  it("offers the nearest known key", () => {
    refuses(poolFleet({ maxreplica: 3 }), "tenants[0].nodeGroups.md0.maxreplica", /nearest known one, maxReplicas/);
    refuses({ tenant: [] }, "tenant", /nearest known one, tenants/);
  });

  it("says nothing of the consequences of a value that it has refused", () => {
    refuses(
      poolFleet({ resources: { cpu: "many", memory: "4Gi" } }),
      "tenants[0].nodeGroups.md0.resources.cpu",
      /"many"/,
    );
    const fleet = poolFleet(
      { osImage: { builtin: { version: "v1.13.5" } } },
      { catalog: { images: [{ schematicID: "abc", version: "v1.13.5" }] } },
    );
    refuses(fleet, "catalog.images[0].schematicID", /"abc"/);
  });

  it("points at the anchor that a bad value comes from", () => {
    const text = `${head}x-pool: &pool\n  diskSize: 20GB\ntenants:\n  - {name: a, namespace: b, nodeGroups: {md0: {<<: *pool}}}\n`;
    assert.deepEqual(places(text), ["3 tenants[0].nodeGroups.md0.diskSize"]);
  });

  it("joins the tenants of a folder's files, and names the file of a problem", () => {
    const tenants = (name, more = {}) => toYaml({ tenants: [{ name, namespace: name, ...more }] });
    const files = {
      "platform.yaml": head,
      "b.yml": tenants("b"),
      "a.yaml": tenants("a"),
      "notes.txt": "[",
      ".hidden.yaml": "[",
    };
    assert.deepEqual(
      folder(files).fleet.tenants.map(({ tenant }) => tenant.controlPlane.cluster.name),
      ["a", "b"],
    );

    const { problems } = folder({ "c.yaml": tenants("c", { version: "v1.2" }), "d.yaml": head + tenants("a") });
    assert.deepEqual(
      problems.map(({ file, rule }) => `${basename(file)} ${rule}`),
      ["c.yaml kubernetes-version", "d.yaml duplicate", "platform.yaml duplicate"],
    );
  });

  it("warns of files in a folder below, which it does not read", () => {
    mkdirSync(join(dir, "tenants"));
    assert.deepEqual(
      folder({ "tenants/a.yaml": head }).problems.map(({ rule }) => rule),
      ["unread-file"],
    );
  });

  it("takes an empty folder as an empty fleet, but not a missing one", () => {
    assert.deepEqual(renderFleet(folder({}).fleet), []);
    assert.throws(() => loadFleet(join(dir, "absent")), UnreadableFleet);
  });

  it("reads a byte-order mark, CRLF and UTF-16 as the clean file", () => {
    const text = toYaml(poolFleet({ diskSize: "30Gi" }));
    const utf16 = Buffer.from(`\ufeff${text}`, "utf16le");
    for (const bytes of [`\ufeff${text}`, text.replaceAll("\n", "\r\n"), utf16, Buffer.from(utf16).swap16()]) {
      assert.deepEqual(renderFleet(folder({ "fleet.yaml": bytes }).fleet), render(text));
    }
    assert.match(
      folder({ "fleet.yaml": Buffer.from("#\n# caf\xe9\n", "latin1") }).problems[0].message,
      /Save the file as UTF-8/,
    );
  });

  it("reads quoted numbers and switches, empty values and bare versions as they are meant", () => {
    const tenant = (rest) => `${head}tenants:\n  - name: acme\n    namespace: b\n${rest}`;
    assert.deepEqual(
      render(
        tenant(
          `    version: 1.34\n    host:\n    nodeGroups:\n      a:\n      b: {maxReplicas: "3", logSerialConsole: "false"}\n`,
        ),
      ),
      render(tenant(`    version: v1.34\n    nodeGroups: {a: {}, b: {maxReplicas: 3}}\n`)),
    );
    refuses(tenant("    version: 1.30\n"), "tenants[0].version", /"1\.30" is not an offered/);
  });

  it("gives the remedy for broken YAML, without quoting the line", () => {
    refuses("platform:\n\tdataStore: hunter2\n", "", /^(?!.*hunter2).*Indent with spaces/);
    assert.equal(refuses("platform:\n  host: a\n  host: b\n", "", /"host"\. Keep one/).line, 3);
    refuses("- a\n", "", /The document is a list/);
  });

  it("refuses aliases that expand without end", () => {
    const levels = Array.from(
      { length: 12 },
      (_, i) => `x-${i + 1}: &l${i + 1} [${Array(9).fill(`*l${i}`).join(", ")}]`,
    );
    refuses(["x-0: &l0 [1]", ...levels].join("\n"), "x-7[0]", /expands to more than/);
    assert.equal(check("x-a: &a [*a]\n").fleet, undefined);
  });

  it("never throws, whatever is put in place of any value", () => {
    const sample = JSON.stringify(
      fleetOf(
        {
          version: "v1.35",
          network: { pods: "10.1.0.0/16" },
          controlPlane: {
            apiServer: {
              extraArgs: ["--v=2"],
              extraVolumes: [{ name: "v", secret: { secretName: "s" } }],
              resources: { cpu: 1 },
            },
          },
          addons: { ingressNginx: { enabled: true, hosts: ["a.test"], valuesOverride: { a: 1 } } },
          nodeGroups: {
            md0: {
              resources: { cpu: 2, memory: "4Gi" },
              podCpuLimit: 2,
              kubelet: { evictionHardMemory: "5%" },
              gpus: [{ name: "a.com/b" }],
            },
          },
        },
        {
          platform: { versions: { "v1.35": "v1.35.9" }, instanceTypes: { a: { cpu: 1, memory: "1Gi" } } },
          catalog: { images: [{ schematic: {}, version: "v1.13.6" }] },
        },
      ),
    );
    const slots = (value) =>
      typeof value === "object" ? Object.keys(value).flatMap((key) => [[value, key], ...slots(value[key])]) : [];
    const junk = fc.oneof(
      fc.jsonValue({ maxDepth: 1 }),
      fc.constantFrom("", "0", 0, -1, 1e21, "constructor", "%", null, [], {}),
    );
    fc.assert(
      fc.property(fc.array(fc.tuple(fc.nat(), junk), { minLength: 1, maxLength: 3 }), (edits) => {
        const fleet = JSON.parse(sample);
        const all = slots(fleet);
        for (const [index, value] of edits)
          all[index % all.length][0][all[index % all.length][1]] = structuredClone(value);
        const loaded = check(JSON.stringify(fleet));
        if (loaded.fleet) renderFleet(loaded.fleet);
        else
          assert.ok(
            loaded.problems.every(({ line, message }) => line >= 1 && message.length > 10) &&
              loaded.problems.length > 0,
          );
      }),
      { seed: 9, numRuns: 600 },
    );
  });
});

describe("two tenants", () => {
  const two = (first, second) => ({
    platform,
    tenants: [
      { namespace: "shared", ...first },
      { namespace: "shared", ...second },
    ],
  });

  it("may not derive the same name", () => {
    refuses(
      two({ name: "a", nodeGroups: { "b-c": {} } }, { name: "a-b", nodeGroups: { c: {} } }),
      "tenants[1].nodeGroups.c",
      /a-b-c.* also belongs to tenant shared\/a/,
    );
    refuses(two({ name: "a" }, { name: "a-talos" }), "tenants[1].name", /Secret shared\/a-talos-ca/);
    resolved(two({ name: "a" }, { name: "a-b" }));
  });

  it("may share a name across namespaces, but not a host", () => {
    refuses(two({ name: "a" }, { name: "a", namespace: "other" }), "tenants[1].host", /"a\.lab\.example\.test"/);
    const objects = render(two({ name: "a" }, { name: "a", namespace: "other", platform: { host: "other.test" } }));
    assert.equal(
      new Set(objects.map(({ kind, metadata }) => `${kind} ${metadata.namespace} ${metadata.name}`)).size,
      objects.length,
    );
  });
});
