/** The kinds of YAML that the manual shows, each with its check. */
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { parseAllDocuments } from "yaml";
import { isData } from "../../../components/base/values/data";
import { loadFleet } from "../../../components/model/fleet/load";
import { editorSchema } from "../../../components/model/fleet/reference";
import { packs } from "../../../policy/rules";
import { fleetOf, platform, poolFleet } from "../../support/fleets";
import { blocksOf, pages } from "../../support/manual";
import { projectRoot } from "../../support/shared-data";

const schema = editorSchema();
const tenantSchema = schema.properties.tenants.items;
const poolSchema = tenantSchema.properties.nodeGroups.additionalProperties.anyOf[0];
const hasOnlyKeysOf = (properties, sample) => Object.keys(sample).every((key) => key in properties);

const documentsOf = (text) =>
  parseAllDocuments(text, { merge: true }).map((document) => {
    assert.deepEqual(document.errors, []);
    return document.toJS();
  });

/** A block that starts with a comment such as `# patches/ntp.yaml` is a file that the page's other blocks can name. */
const filesOf = (page) =>
  Object.fromEntries(
    blocksOf(page, "yaml").flatMap((block) => {
      const name = /^# ([\w./-]+\.yaml)\n/.exec(block)?.[1];
      return name ? [[name, block]] : [];
    }),
  );

/** Loads a fleet from disk as `validate` does. What it includes is empty, unless the page shows it. */
function assertValid(documents, page) {
  const folder = mkdtempSync(join(tmpdir(), "sample-"));
  const files = {
    ...Object.fromEntries(documents.flatMap(({ include = [] }) => include.map((name) => [name, ""]))),
    ...filesOf(page),
    "sample.yaml": documents.map((document) => JSON.stringify(document)).join("\n---\n"),
  };
  const pathOf = (name) => join(folder, "stacks", "sample", name);
  try {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(pathOf(name)), { recursive: true });
      writeFileSync(pathOf(name), text);
    }
    const errors = loadFleet(pathOf("sample.yaml")).problems.filter(({ severity }) => severity === "error");
    assert.ok(errors.length === 0, errors.map(({ path, message }) => `${path}: ${message}`).join("\n"));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** A sample may show only the sections and the keys of the platform that its page is about. */
function completed(sample) {
  const filler = sample.platform?.profile === "generic" ? { dataStore: platform.dataStore } : platform;
  return { tenants: fleetOf().tenants, ...sample, platform: { ...filler, ...sample.platform } };
}

function assertPolicySettings(sample) {
  for (const [pack, config] of Object.entries(sample)) {
    for (const [name, given] of Object.entries(config)) {
      const rule = packs[pack].rules.find((each) => each.name === name);
      assert.ok(rule, `${pack} has no rule ${name}`);
      const { enforcementLevel = "advisory", ...settings } = isData(given) ? given : { enforcementLevel: given };
      assert.match(enforcementLevel, /^(advisory|mandatory|disabled)$/);
      rule.settings.strict().parse(settings);
    }
  }
}

/** The examples and the workflows have tests of their own. */
const testedFiles = ["examples", ".github"].flatMap((folder) =>
  readdirSync(join(projectRoot, folder), { recursive: true })
    .filter((file) => /\.ya?ml$/.test(file) && !file.includes("node_modules"))
    .flatMap((file) => documentsOf(readFileSync(join(projectRoot, folder, file), "utf8"))),
);

function isPartOf(whole, part) {
  if (Array.isArray(part)) return Array.isArray(whole) && part.every((item) => whole.some((it) => isPartOf(it, item)));
  if (!isData(part)) return whole === part;
  return isData(whole) && Object.entries(part).every(([key, value]) => isPartOf(whole[key], value));
}

const isPasted = ({ apiVersion }) => /^apps\.cozystack\.io\//.test(apiVersion);
const isTalos = (sample) => sample.apiVersion === "v1alpha1" || hasOnlyKeysOf({ machine: 1, cluster: 1 }, sample);
const isObject = (sample) => Boolean(sample.apiVersion && sample.kind) && !isPasted(sample) && !isTalos(sample);

const kinds = {
  "a fleet file": {
    fits: (sample) => hasOnlyKeysOf(schema.properties, sample),
    check: ([first, ...rest], page) => assertValid([completed(first), ...rest], page),
  },
  "keys of a tenant": {
    fits: (sample) => hasOnlyKeysOf(tenantSchema.properties, sample),
    check: (samples, page) => samples.forEach((sample) => assertValid([fleetOf(sample)], page)),
  },
  "keys of a pool": {
    fits: (sample) => hasOnlyKeysOf(poolSchema.properties, sample),
    check: (samples, page) => samples.forEach((sample) => assertValid([poolFleet(sample)], page)),
  },
  "resources of Cozystack": {
    fits: isPasted,
    check: (samples, page) => assertValid([{ platform }, ...samples], page),
  },
  "a schematic": {
    fits: (sample) => "customization" in sample,
    check: (samples, page) =>
      assertValid([{ catalog: { images: samples.map((schematic) => ({ schematic, version: "v1.13.6" })) } }], page),
  },
  "a patch of Talos": {
    fits: isTalos,
    check: (patches, page) => assertValid([fleetOf({ talos: { patches } })], page),
  },
  "settings of the policy packs": {
    fits: (sample) => hasOnlyKeysOf(packs, sample),
    check: (samples) => samples.forEach(assertPolicySettings),
  },
  // tests/e2e/quickstart.test.ts has an API server judge the rest of each.
  "a Kubernetes object": {
    fits: isObject,
    check: (samples) => samples.forEach(({ metadata }) => assert.ok(metadata?.name, "It has no name.")),
  },
  "part of an example or a workflow": {
    fits: (sample) => testedFiles.some((file) => isPartOf(file, sample)),
    check: () => undefined,
  },
};

/** Why a block is valid as none of the kinds that it looks like. Nothing if it is valid as one. */
export function faultOf(block, page = "") {
  const samples = documentsOf(block);
  const fitting = Object.entries(kinds).filter(([, { fits }]) => samples.every(isData) && samples.every(fits));
  if (samples.length === 0 || fitting.length === 0) return `It is none of these: ${Object.keys(kinds).join("; ")}.`;
  const faults = [];
  for (const [kind, { check }] of fitting) {
    try {
      check(samples, page);
      return undefined;
    } catch (error) {
      faults.push(`As ${kind}: ${error.message}`);
    }
  }
  return faults.join("\n");
}

export const kubernetesSamples = () =>
  pages.flatMap(({ text }) => blocksOf(text, "yaml").flatMap(documentsOf)).filter((it) => isData(it) && isObject(it));
