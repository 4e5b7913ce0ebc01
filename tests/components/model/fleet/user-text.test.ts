/** The fields come from the schema. A new one is tried as well, and may need a place in `samples.ts`. */
import assert from "node:assert/strict";
import fc from "fast-check";
import { loadAll, YAML11_SCHEMA } from "js-yaml";
import { toYaml } from "../../../../components/base/kubernetes/manifest";
import { isData } from "../../../../components/base/values/data";
import { renderFleet } from "../../../../components/model/fleet/render";
import { fleetSchema } from "../../../../components/model/fleet/schema";
import { check, resolved } from "../../../support/fleets";
import { fullFleets } from "./samples";
import { put, textFields } from "./text-fields";

function objectsWith(sample, path, text) {
  const data = JSON.parse(sample);
  put(data, path, text);
  const { fleet } = check(JSON.stringify(data));
  return fleet && renderFleet(fleet);
}

/** Kubernetes reads YAML 1.1, in which more words than `true` are not text. */
const asKubernetesReads = (text) => loadAll(text, { schema: YAML11_SCHEMA });

const nestedShapes = new Map();

function nestedShape(text, given) {
  if (/^\[[A-Z]+\]\n/.test(text)) return `fluent-bit ${text.replace(/\S+/g, "word")}`;
  if (!/^[{[]|\n/.test(text)) return "text";
  if (!nestedShapes.has(text)) nestedShapes.set(text, shape(asKubernetesReads(text), given));
  return nestedShapes.get(text);
}

/** What is left of a value without its words. Documents inside text count, and a shell's script counts in full. */
function shape(value, given) {
  if (typeof value === "string") return value === given ? "text" : nestedShape(value, given);
  if (Array.isArray(value) && value[0] === "sh") return `${value[2]} with ${value.length} arguments`;
  if (!Array.isArray(value) && !isData(value)) return value instanceof Date ? "date" : typeof value;
  const parts = Object.values(value).map((item) => shape(item, given));
  return `${Array.isArray(value) ? "list" : "map"}(${parts.sort().join()})`;
}

const shapes = (objects, given) => objects.map((object) => `${object.kind} ${shape(object, given)}`).sort();

/** A chart may pass any of its values through `tpl`. */
const templateMarks = (objects) =>
  JSON.stringify(objects.filter(({ kind }) => kind === "HelmRelease")).match(/\{\{|\{%/g)?.length ?? 0;

const words = ["null", "true", "on", "no", "123", "1e3", "0x1f", "2027-06-30"];
const breakouts = [
  ...["\nkey: value", "\n---\nkind: Secret", "\r", "\u0085a: b", "\u2028a: b", ": b", " #", '","key":"', "'", "\\"],
  ...["{{.Values}}", "{%raw%}", "$(id)", "${id}", ";id", "`id`", "$&", "*a", "&a", "!!int", ",[a]", "}", " Add a b"],
];
const plainTexts = ["plain", "https://plain.example.test/a", "plain.example.test", "/plain", "--plain=a"];

/** Everything at once that the field lets through, and one of the pieces alone. */
function trickyTexts(accepts, plain, seed) {
  // The one field that holds a document must stay one.
  if (plain.includes("\n")) return [`${plain}${JSON.stringify(breakouts.join("a")).replace(/[^ -~]/g, "")}\n`];
  const passing = breakouts.filter((piece) => accepts(`${plain}${piece}a`));
  const alone = [...words, ...breakouts].filter(accepts);
  return [
    ...(passing.length > 0 ? [`${plain}${passing.join("a")}a`] : []),
    ...(alone.length > 0 ? fc.sample(fc.constantFrom(...alone), { seed, numRuns: 1 }) : []),
  ];
}

function onlyIn(objects, others) {
  const known = new Set(others.map((object) => JSON.stringify(object)));
  return objects.filter((object) => !known.has(JSON.stringify(object)));
}

describe("user text never changes the structure of a manifest or a machine config", () => {
  const fields = textFields(fleetSchema.omit({ include: true, classes: true })).map(({ path, schema }) => {
    const accepts = (text) => schema.safeParse(text).success;
    let isFree;
    return {
      path,
      name: path.map((step) => step.description ?? step).join("."),
      accepts,
      isFree: () =>
        (isFree ??= plainTexts.filter(accepts).some((plain) => breakouts.some((b) => accepts(`${plain}${b}a`)))),
    };
  });
  const tried = new Set();

  Object.entries(fullFleets).forEach(([name, sample], turn) => {
    it(`in any field, with ${name}`, function () {
      this.timeout(600_000);
      resolved(sample);
      fields.forEach((field, index) => {
        const { path, accepts } = field;
        const present = put(JSON.parse(sample), path, "");
        const isHelmValue = path.includes("valuesOverride") || path.includes("values");
        // A name can only be mistaken for another type, and all addons pass their values on alike. Once is enough.
        if (field.isFree() ? isHelmValue && !present && tried.has(field.name) : !present || tried.has(field.name))
          return;
        const baseline = [plainTexts.find(accepts), present]
          .filter((text) => typeof text === "string" && accepts(text))
          .map((plain) => ({ plain, texts: trickyTexts(accepts, plain, 4 * index + turn) }))
          .find((each) => each.texts.length > 0 && (each.before = objectsWith(sample, path, each.plain)));
        const { plain, texts = [], before } = baseline ?? {};
        for (const text of texts.slice(0, tried.has(field.name) ? 1 : 2)) {
          const after = objectsWith(sample, path, text);
          if (!after) continue;
          tried.add(field.name);
          const what = `${field.name} = ${JSON.stringify(text)}`;
          const [gone, come] = [onlyIn(before, after), onlyIn(after, before)];
          assert.deepEqual(shapes(come, text), shapes(gone, plain), what);
          if (!isHelmValue) assert.equal(templateMarks(come), templateMarks(gone), what);
          const printed = come.slice(0, 2);
          assert.deepEqual(asKubernetesReads(toYaml(...printed)), printed, what);
        }
      });
    });
  });

  it("and every field that takes punctuation was tried", () => {
    const free = fields.filter((field) => field.isFree()).map(({ name }) => name);
    assert.ok(free.includes("tenants.0.oidc.users.0.email"));
    assert.deepEqual(
      // An audit policy has a schema of its own, which takes no other key. Its own test tries the text inside it.
      // So do a Talos patch and the kubelet's extraConfig. No sample has a load balancer to annotate.
      free.filter(
        (name) =>
          !tried.has(name) && !/\.(audit\.policy|talos\.patches|kubelet\.extraConfig|serviceAnnotations)\./.test(name),
      ),
      [],
    );
  });
});
