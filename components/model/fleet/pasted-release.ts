/** Reads a Flux HelmRelease of Cozystack's `kubernetes` or `kubernetes-nodes` chart. */
import * as z from "zod";
import * as field from "../../base/checks/fields";
import { type Path, type Problem, Report, show } from "../../base/checks/problems";
import { checkShape, withoutEchoes } from "../../base/checks/shape";
import { type Data, dig, isData } from "../../base/values/data";
import { refusal, type Section, showWritten } from "./section";

/** One installation of a chart, as some resource describes it. */
export interface Release {
  readonly resource: Section;
  readonly name: string;
  readonly namespace: string;
  readonly values: Data;
  /** Where in the resource the values are. */
  readonly at: Path;
  readonly origins: { readonly name: Path; readonly namespace: Path };
}

export const inMetadata: Release["origins"] = { name: ["metadata", "name"], namespace: ["metadata", "namespace"] };

/** These say how Flux installs a release, and change none of its objects. */
const fluxKeys = [
  ...["interval", "timeout", "suspend", "dependsOn", "maxHistory", "storageNamespace", "serviceAccountName"],
  ...["kubeConfig", "persistentClient", "driftDetection", "install", "upgrade", "test", "rollback", "uninstall"],
  ...["commonMetadata", "waitStrategy", "healthCheckExprs", "postRenderStrategy"],
];

const named = z.object({ name: z.string().describe("Its name.") });

const releaseSchema = z.object({
  apiVersion: z
    .enum(["v2", "v2beta2", "v2beta1"].map((version) => `helm.toolkit.fluxcd.io/${version}`))
    .describe("It is helm.toolkit.fluxcd.io/v2."),
  metadata: z
    .object({
      name: field.text(field.objectName).describe("The resource's name."),
      namespace: field.text(field.dnsLabel).optional(),
    })
    .describe("The resource's name and namespace."),
  spec: z
    .object({
      chart: z
        .object({
          spec: z
            .object({ chart: z.string().describe("The chart's name."), valuesFiles: z.array(z.string()).default([]) })
            .describe("Which chart it is."),
        })
        .optional(),
      chartRef: named.optional(),
      releaseName: field.optionalText(field.objectName),
      targetNamespace: field.optionalText(field.dnsLabel),
      valuesFrom: z.array(named).default([]),
      postRenderers: z.array(z.unknown()).default([]),
    })
    .describe("The chart and its values."),
});

type Spec = z.output<typeof releaseSchema>["spec"];

const knownKeys = new Set([...Object.keys(releaseSchema.shape.spec.shape), "values", ...fluxKeys]);

/** What Cozystack passes to every chart. A fleet says it under `platform`. */
const platformSecret = "cozystack-values";
export const isPlatformValue = (key: string): boolean => key.startsWith("_") || ["global", "cozy-lib"].includes(key);

/** A chart is named by a path, or by an artifact whose name ends in it, as Cozystack's own are. */
function chartOf({ chart, chartRef }: Spec, report: Report): "kubernetes" | "kubernetes-nodes" | undefined {
  const name = chart?.spec.chart ?? chartRef?.name;
  const [, known] = /(?:^|[/-])(kubernetes(?:-nodes|-worker-image)?)\/?$/.exec(name ?? "") ?? [];
  if (known === "kubernetes" || known === "kubernetes-nodes") return known;
  const at = chart ? report.at("chart", "spec", "chart") : report.at(chartRef ? "chartRef" : "chart");
  const found = name === undefined ? "No chart is named" : `${show(name)} is not one of Cozystack's cluster charts`;
  const remedy = known
    ? "Paste its spec.values under catalog."
    : "Paste a release of kubernetes or kubernetes-nodes, or put its spec.values under an item of tenants.";
  return void at.error("value", `${found}. ${remedy}`);
}

/** A release that is partly written elsewhere would otherwise become another cluster than the one that runs. */
function checkComplete({ chart, valuesFrom, postRenderers }: Spec, report: Report): void {
  const unread = (name: string) =>
    `The values in ${show(name)} cannot be read from here. Merge them into spec.values, and remove this entry.`;
  valuesFrom.forEach(({ name }, i) => {
    if (name !== platformSecret) report.at("valuesFrom", i).error("unread-values", unread(name));
  });
  chart?.spec.valuesFiles.forEach((name, i) => {
    if (!/(^|\/)values\.yaml$/.test(name))
      report.at("chart", "spec", "valuesFiles", i).error("unread-values", unread(name));
  });
  if (postRenderers.length > 0) {
    const remedy = "Say the same in spec.values, and remove them.";
    report.at("postRenderers").error("unread-values", `No chart is rendered, so nothing applies these. ${remedy}`);
  }
}

function checkStrays(resource: Data, report: Report): void {
  const remedy = "is not a key of a HelmRelease. Indent it under spec.values, or remove it.";
  for (const key of Object.keys(resource)) {
    if (key === "values") report.at(key).error("unknown-key", "The values belong to spec. Indent them under it.");
    else if (!["apiVersion", "kind", "metadata", "spec", "status"].includes(key))
      report.at(key).error("unknown-key", `${show(key)} ${remedy}`);
  }
  for (const key of Object.keys(isData(resource.spec) ? resource.spec : {})) {
    if (!knownKeys.has(key)) report.at("spec", key).error("unknown-key", `${show(key)} ${remedy}`);
  }
}

function read(resource: Section, report: Report) {
  checkStrays(resource.value as Data, report);
  const head = checkShape(releaseSchema, resource.value, report);
  const chart = head && chartOf(head.spec, report.at("spec"));
  if (!chart) return undefined;
  const { metadata, spec } = head;
  checkComplete(spec, report.at("spec"));
  const namespace = spec.targetNamespace || metadata.namespace;
  if (!namespace) {
    const message = "This field is required. Add it: the management cluster's namespace that holds the cluster.";
    return void report.at("metadata", "namespace").error("required", message);
  }
  // Flux names the release so, and the chart names every object after the release.
  const name = spec.releaseName || (spec.targetNamespace ? `${spec.targetNamespace}-${metadata.name}` : metadata.name);
  const origins = {
    name: spec.releaseName ? ["spec", "releaseName"] : inMetadata.name,
    namespace: spec.targetNamespace ? ["spec", "targetNamespace"] : inMetadata.namespace,
  };
  return { chart, name, namespace, origins };
}

export function readHelmRelease(
  resource: Section,
  problems: Problem[],
): (Release & { readonly chart: "kubernetes" | "kubernetes-nodes" }) | undefined {
  const report = new Report();
  const head = read(resource, report);
  for (const finding of withoutEchoes(report.findings)) problems.push(resource.locate(finding));
  const at = ["spec", "values"];
  const given = dig(resource.value, ...at) ?? {};
  if (!isData(given)) {
    return void problems.push(
      refusal(resource, at, "type", `${showWritten(given)} is not a map. Give the chart's values.`),
    );
  }
  const values = Object.fromEntries(Object.entries(given).filter(([key]) => !isPlatformValue(key)));
  return head && { ...head, resource, at, values };
}
