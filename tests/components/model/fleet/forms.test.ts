import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { loadFleet } from "../../../../components/model/fleet/load";
import { renderFleet } from "../../../../components/model/fleet/render";
import { check, only, refuses, render, resolved } from "../../../support/fleets";
import { head } from "./samples";

const tenant = (rest) => `${head}tenants:\n  - name: acme\n    namespace: b\n${rest.replace(/^/gm, "    ")}\n`;
const pool = (fields) => tenant(`nodeGroups: {md0: {${fields}}}`);
const override = (values) => tenant(`addons: {cilium: {valuesOverride: {cilium: {own: ${values}}}}}`);

describe("files as people write them", () => {
  it("are told where a key belongs that is at the wrong level", () => {
    refuses(tenant("extraVolumes: []"), "tenants[0].extraVolumes", /or move it under controlPlane\.apiServer\.$/);
    refuses(pool("kubelet: {diskSize: 50Gi}"), "tenants[0].nodeGroups.md0.kubelet.diskSize", /one level up\.$/);
    refuses(tenant("resourcesPreset: large"), "tenants[0].resourcesPreset", /Remove it\.$/);
  });

  it("are told how to write a map that was pasted as text, which is not quoted", () => {
    const text = tenant("addons:\n  cilium:\n    valuesOverride: |\n      password: hunter2");
    refuses(
      text,
      "tenants[0].addons.cilium.valuesOverride",
      /^This is a block of text.* Remove the \| or > before it\.$/,
    );
  });

  it("are told how to write a file mode that lacks its zero", () => {
    const text = tenant(
      "controlPlane: {apiServer: {extraVolumes: [{name: a, configMap: {name: a, defaultMode: 644}}]}}",
    );
    refuses(text, "tenants[0].controlPlane.apiServer.extraVolumes[0].configMap.defaultMode", /write 0644\.$/);
  });

  const clean = tenant("version: v1.34\nnodeGroups:\n  a: {}\n  b:\n    maxReplicas: 3\n    logSerialConsole: true");
  const utf16 = (text) => Buffer.from(text, "utf16le");
  const data = {
    platform: { dataStore: "tenant-root" },
    tenants: [
      {
        name: "acme",
        namespace: "b",
        version: 1.34,
        nodeGroups: { a: {}, b: { maxReplicas: 3, logSerialConsole: true } },
      },
    ],
  };
  const forms = {
    "a byte-order mark": `\ufeff${clean}`,
    "the byte-order marks of joined files": clean.replace(/^(platform|tenants)/gm, "\ufeff$1"),
    CRLF: clean.replaceAll("\n", "\r\n"),
    "UTF-16 with CRLF": utf16(`\ufeff${clean.replaceAll("\n", "\r\n")}`),
    "big-endian UTF-16": utf16(`\ufeff${clean}`).swap16(),
    "UTF-16 with no mark": utf16(clean),
    "several documents, some empty": `---\n# none\n---\n${clean.replace("tenants:", "...\n---\ntenants:")}---\n`,
    "anchors and merge keys":
      "x-small: &small {maxReplicas: 1, logSerialConsole: true}\nx-big: &big {maxReplicas: 9}\nx-none: &none {}\n" +
      tenant("version: v1.34\nnodeGroups: {a: *none, b: {<<: [*small, *big], maxReplicas: 3}}"),
    "a version as a number": clean.replace("v1.34", "1.34"),
    "a version as its patch": clean.replace("v1.34", "v1.34.9"),
    "a patch with no v": clean.replace("v1.34", "1.34.9"),
    "quoted numbers and switches": clean.replace(": 3", ': "3"').replace("true", "'true'"),
    "YAML 1.1's switches": clean.replace("true", "yes").replace("a: {}", "a: {logSerialConsole: Off}"),
    "a quoted false": clean.replace("a: {}", 'a: {logSerialConsole: "false"}'),
    "empty values": `${clean.replace("a: {}", "a:")}    host:\n    addons: ~\n    talos: {version: "", schematicID: null}\n---\ntenants:\n`,
    JSON: JSON.stringify(data),
    "JSON with tabs and a $schema": JSON.stringify({ $schema: "fleet.schema.json", ...data }, null, "\t"),
  };

  let dir;
  beforeEach(() => (dir = mkdtempSync(join(tmpdir(), "fleet-"))));
  afterEach(() => rmSync(dir, { recursive: true }));
  function saved(content, name = "fleet.yaml") {
    writeFileSync(join(dir, name), content);
    return loadFleet(dir);
  }

  let expected;
  before(() => (expected = render(clean)));
  for (const [form, content] of Object.entries(forms)) {
    it(`give the clean file's objects with ${form}`, () => {
      const { fleet, problems } = saved(content);
      assert.deepEqual(problems, []);
      assert.deepEqual(renderFleet(fleet), expected);
    });
  }

  it("may be empty or hold only comments", () => {
    saved("", "a.yaml");
    saved("# tenants:\n#   - name: later\n", "b.yaml");
    assert.deepEqual(renderFleet(saved(clean).fleet), expected);
  });

  it("get a warning in a folder if their name keeps them from being read", () => {
    saved("{}", "fleet.schema.json");
    saved(clean, "a.yaml.txt");
    const { problems } = saved(forms.JSON, "b.json");
    assert.deepEqual(
      problems.map(({ file, rule }) => [file, rule]),
      ["a.yaml.txt", "b.json"].map((name) => [join(dir, name), "unread-file"]),
    );
    assert.deepEqual(renderFleet(loadFleet(join(dir, "b.json")).fleet), expected);
  });

  it("keep their line numbers in any encoding and document", () => {
    const text = `\ufeff# first\n---\n${pool("diskSize: 20GB")}`.replaceAll("\n", "\r\n");
    assert.deepEqual([saved(text).problems[0].line, saved(utf16(text)).problems[0].line], [7, 7]);
    const [problem] = saved(Buffer.from("#\n# caf\xe9\n", "latin1")).problems;
    assert.equal(problem.message, "The text is neither UTF-8 nor UTF-16. Save the file as UTF-8.");
  });

  it("mean 1.30 by 1.30, as a value and as a key", () => {
    refuses(tenant("version: 1.30"), "tenants[0].version", /"1\.30" is not an offered/);
    const offered = tenant("version: 1.30\ntalos: {version: v1.12.6}").replace("}", ", versions: {1.30: 1.30.14}}");
    assert.equal(resolved(offered).tenants[0].tenant.controlPlane.cluster.version, "v1.30.14");
  });

  it("keep names that look like numbers or switches", () => {
    const { pools } = resolved(tenant("nodeGroups: {007: {roles: [no, 1.10]}, on: {}}")).tenants[0].tenant;
    assert.deepEqual(
      pools.map(({ name, settings }) => [name, ...settings.roles]),
      [["007", "no", "1.10"], ["on"]],
    );
  });

  it("have octal file modes, and no other number whose leading zero matters", () => {
    const volume = "{name: v, secret: {secretName: s, defaultMode: 0400}}";
    const objects = render(tenant(`controlPlane: {apiServer: {extraVolumes: [${volume}]}}`));
    assert.equal(only(objects, "KamajiControlPlane").spec.deployment.extraVolumes.at(-1).secret.defaultMode, 256);
    refuses(pool("maxReplicas: 010"), "tenants[0].nodeGroups.md0.maxReplicas", /8 to Helm and kubectl, and 10/);
    assert.deepEqual(render(pool("maxReplicas: 03")), render(pool('maxReplicas: "3"')));
    assert.deepEqual(render(pool('maxReplicas: "010"')), render(pool("maxReplicas: 10")));
  });

  it("have their Helm values read as Helm reads them, with a warning where that may surprise", () => {
    const text = override('[no, "no", 1.30, "1.30", True, 2.0, {defaultMode: 0644}]');
    const { own } = only(render(text), "HelmRelease", "acme-cilium").spec.values.cilium;
    assert.deepEqual(own, [false, "no", 1.3, "1.30", true, 2, { defaultMode: 420 }]);
    assert.deepEqual(
      check(text).problems.map(({ message }) => message),
      [
        'no is read as false, as Helm does. Write false, or "no" for text.',
        '1.30 is read as 1.3, as Helm does. Write 1.3, or "1.30" for text.',
      ],
    );
    for (const number of [".inf", ".nan", "12345678901234567890"]) {
      refuses(override(number), "tenants[0].addons.cilium.valuesOverride.cilium.own", /Put it in quotes/);
    }
  });

  const mistakes = {
    "20GB": [pool("diskSize: 20GB"), 5, /Write 20Gi/],
    "20 gb": [pool("diskSize: 20 gb"), 5, /Write 20Gi/],
    "a size with no unit": [tenant("controlPlane: {apiServer: {resources: {memory: 4}}}"), 5, /Write 4Mi or 4Gi/],
    "a tab": ["platform:\n\tdataStore: hunter2\n", 2, /Indent with spaces/],
    "a duplicate key": ["platform:\n  host: a\n  host: hunter2\n", 3, /"host"\. Keep one/],
    "a duplicate key with tab in its name": ["x-a: {table: 1, table: 2}", 1, /"table"\. Keep one/],
    "a duplicate key in JSON": ['{"tenants": [],\n "tenants": []}', 2, /"tenants"\. Keep one/],
    "an anchor of another document": ["x-a: &a {}\n---\nplatform: *a\n", 3, /earlier in the same document/],
    "a merge conflict": [`${head}<<<<<<< HEAD\nx-a: 1\n=======\nx-a: 2\n>>>>>>> main\n`, 2, /merge conflict. Resolve/],
    "a code fence": [`\`\`\`yaml\n${head}\`\`\`\n`, 1, /Remove the lines of backticks/],
    "a non-breaking space": ["platform:\n  host:\u00a0a\n  dataStore: b\n", 2, /Replace it with an ordinary space/],
    "a // comment": ['// exported\n{\n  "tenants": []\n}\n', 1, /Start a comment with #/],
    "a fault below a template that is text": ["x-a: |\n  {{ .Values }}\nx-b: 1\nx-b: 2\n", 4, /Keep one/],
    "a template": ["platform:\n  host: {{ .Values.host }}\n", 2, /not templates/],
    "a bare values file": [`${head}nodeGroups: {}\n`, 2, /Indent it under an item of tenants/],
    "a bare list": ["- a\n", 1, /The document is a list/],
    "stray text": ["hunter2\n", 1, /The document is a single value/],
  };
  for (const [mistake, [text, line, remedy]] of Object.entries(mistakes)) {
    it(`get the line and the remedy for ${mistake}`, () => {
      const { problems } = check(text);
      assert.deepEqual(
        problems.map((problem) => problem.line),
        [line],
      );
      assert.match(problems[0].message, remedy);
      assert.doesNotMatch(problems[0].message, /hunter2/);
    });
  }
});
