/** Brings upstream's objects and ours into one spelling. Nothing here excuses a difference in meaning. */
import { loadAll } from "js-yaml";
import { parseDuration } from "../../components/base/values/duration";
import { parseQuantity } from "../../components/base/values/quantity";

const quantityKeys = /^(cpu|memory|ephemeral-storage|storage|guest|memory\.available)$/;
const durationKeys = /(^duration|^renewBefore|^interval|[tT]imeout|maxnodeprovisiontime)$/;
const helmMarks = /^(helm\.sh\/|app\.kubernetes\.io\/version$)/;
const ownMarks = /^(talos-fleet|pulumi\.com)\//;

function spelling(value, key = "") {
  if (Array.isArray(value)) return value.map((item) => spelling(item, key));
  if (value && typeof value === "object") {
    return Object.fromEntries(
      Object.entries(value)
        // Helm values are passed on as they are.
        .map(([name, item]) => [name, name === "values" ? item : spelling(item, name)])
        .filter(([, item]) => item !== null && !(Array.isArray(item) && item.length === 0)),
    );
  }
  if (quantityKeys.test(key) && parseQuantity(value)) return parseQuantity(value).round(9, 3).toFixed();
  return durationKeys.test(key) ? (parseDuration(String(value)) ?? value) : value;
}

function withoutMarks(metadata) {
  const keep = ([key, value]) => !helmMarks.test(key) && !ownMarks.test(key) && value !== "Helm";
  const kept = (field) => Object.fromEntries(Object.entries(metadata[field] ?? {}).filter(keep));
  return { ...metadata, labels: kept("labels"), annotations: kept("annotations") };
}

const parsed = (text) => (typeof text === "string" ? loadAll(text) : text);

export function normalise(original, namespace) {
  const object = structuredClone(original);
  object.metadata = withoutMarks(object.metadata);
  if (!/^ClusterRole/.test(object.kind)) object.metadata.namespace ??= namespace;
  if (object.kind === "Secret" && object.data) {
    const decoded = Object.entries(object.data).map(([key, value]) => [key, Buffer.from(value, "base64").toString()]);
    object.stringData = Object.fromEntries(decoded);
    delete object.data;
  }
  if (object.kind === "TalosConfigTemplate") object.spec.template.spec.data = parsed(object.spec.template.spec.data);
  if (typeof object.stringData?.["config.yaml"] === "string") {
    [object.stringData["config.yaml"]] = parsed(object.stringData["config.yaml"]);
  }
  if (object.data?.["cloud-config"]) object.data["cloud-config"] = parsed(object.data["cloud-config"]);
  for (const rule of object.rules ?? []) rule.verbs.sort();
  for (const subject of object.subjects ?? []) {
    if (subject.kind === "ServiceAccount") subject.namespace ??= object.metadata.namespace;
  }
  return spelling(object);
}

/** Upstream's prose and scripts are stored as `<omitted>`, which stands for any value that is there. */
export function fillOmitted(expected, actual) {
  if (expected === "<omitted>") return actual ?? expected;
  if (!expected || typeof expected !== "object") return expected;
  const entries = Object.entries(expected).map(([key, item]) => [key, fillOmitted(item, actual?.[key])]);
  return Array.isArray(expected) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}
