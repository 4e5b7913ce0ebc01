import type {
  JsonPatch,
  TalosConfigSpec,
  TalosConfigTemplate,
} from "../../components/base/kubernetes/groups/bootstrap";
import { keys } from "../../components/base/kubernetes/names";
import { isData } from "../../components/base/values/data";
import { configFacts, type ConfigFacts, configFactsSchema } from "../../components/model/pool/config-facts";
import { parseDocuments, parseJson } from "./documents";
import { type Field, Undecidable } from "./field";
import type { KubeObject } from "./object";

/** One account of a machine config. A template may give several, and rules judge each. */
export interface ConfigSource {
  readonly field: Field;
  readonly facts: ConfigFacts;
  /** Absent for the annotation. */
  readonly documents?: readonly unknown[];
  /** False for a patch, whose silence about a field says nothing. */
  readonly whole: boolean;
}

export type ConfigTemplate = KubeObject<TalosConfigTemplate>;

export const configSpec = (template: ConfigTemplate): Field<TalosConfigSpec> => template.at("spec", "template", "spec");

/** What the annotation says, if there is one. */
export function statedFacts(template: ConfigTemplate): ConfigSource[] {
  const field = template.annotation(keys.configFacts);
  const text = field.text();
  if (text === undefined) return [];
  const facts = configFactsSchema.safeParse(parseJson(text)).data;
  if (facts) return [{ field, facts, whole: true }];
  throw new Undecidable(
    `The annotation ${keys.configFacts} of ${field.owner} cannot be read. Write it as JSON, like ` +
      '{"kubeletImage": "…", "installerImage": "…", "mirrors": {}}.',
  );
}

const fromDocuments = (field: Field, documents: unknown[], whole: boolean): ConfigSource => ({
  field,
  facts: configFacts(documents),
  documents,
  whole,
});

function written(field: Field, whole: boolean): ConfigSource[] {
  const text = field.text();
  if (!text) return [];
  const documents = parseDocuments(text);
  if (documents?.some(isData)) return [fromDocuments(field, documents, whole)];
  throw new Undecidable(
    `${field.place} of ${field.owner} is not YAML that Talos can load. Check it with talosctl validate.`,
  );
}

/** A JSON patch, as the piece of config that it writes. */
function jsonPatch(field: Field<JsonPatch>): ConfigSource {
  for (const leaf of field.leaves()) leaf.value();
  const steps = (field.at("path").text() ?? "").split("/").slice(1);
  const piece = steps.reduceRight<unknown>(
    (value, step) => (/^(\d+|-)$/.test(step) ? [value] : { [step.replaceAll("~1", "/").replaceAll("~0", "~")]: value }),
    field.at("value").raw,
  );
  return fromDocuments(field, [piece], false);
}

/**
 * What a TalosConfigTemplate says of its machine config. The annotation speaks for any text that is still unknown.
 * It is empty for a Patch that only takes over a template.
 * @throws Undecidable if there is neither a readable text nor the annotation.
 */
export function configSources(template: ConfigTemplate): ConfigSource[] {
  const stated = statedFacts(template);
  if (template.leavesSpecAlone) return stated;

  const spec = configSpec(template);
  const data = spec.at("data");
  if (stated.length === 0 && (data.isUnknown || !data.text())) {
    throw new Undecidable(
      `The machine config of ${template.owner} is ${data.isUnknown ? "not known in this preview" : "not in its data"}, ` +
        `and there is no annotation ${keys.configFacts} to judge in its place. Add the annotation.`,
    );
  }
  const readable = (field: Field) => stated.length === 0 || ![...field.leaves()].some((leaf) => leaf.isUnknown);
  const patches = <List>(list: Field<List>) =>
    list.isUnknown && stated.length > 0 ? [] : list.items().filter(readable);
  return [
    ...stated,
    ...(readable(data) ? written(data, true) : []),
    ...patches(spec.at("strategicPatches")).flatMap((patch) => written(patch, false)),
    ...patches(spec.at("configPatches")).map(jsonPatch),
  ];
}

/** The distinct values that the sources give for one of the two images. */
export const imagesOf = (sources: readonly ConfigSource[], key: "kubeletImage" | "installerImage"): string[] => [
  ...new Set(sources.flatMap(({ facts }) => facts[key] || [])),
];
