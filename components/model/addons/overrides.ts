/** What a tenant's `valuesOverride` does to an addon, which Helm never complains of. */
import { nearest } from "../../base/checks/nearest";
import { type Report, show } from "../../base/checks/problems";
import { type Data, dig, isData } from "../../base/values/data";
import type { Addon, AddonContext, AddonSet } from "./addon";
import { addonValues, enabledAddons } from "./releases";

type Overridden = NonNullable<Addon["overrides"]>;

/** What each of Cozystack's wrappers reads, as of v1.6.0: the names of the charts that it wraps, and keys of its own. */
const wrappers: Record<Overridden, { readonly charts: readonly string[]; readonly own?: readonly string[] }> = {
  cilium: { charts: ["cilium"] },
  coredns: { charts: ["coredns"] },
  certManager: { charts: ["cert-manager"] },
  ingressNginx: { charts: ["ingress-nginx"] },
  ouroboros: { charts: ["ouroboros"] },
  gpuOperator: { charts: ["gpu-operator"], own: ["kernelModuleConfig"] },
  hami: { charts: ["hami"] },
  velero: { charts: ["velero"] },
  fluxcd: { charts: ["flux-instance"] },
  monitoringAgents: {
    charts: ["fluent-bit", "kube-state-metrics", "prometheus-node-exporter"],
    own: ["vmagent", "scrapeRules", "additionalScrapeConfigs"],
  },
  verticalPodAutoscaler: { charts: ["vertical-pod-autoscaler"], own: ["vpaForVPA"] },
};

const bare = (name: string) => name.replace(/[-_]/g, "").toLowerCase();

/** The same for nginx-ingress, nginxIngress and ingress-nginx. */
const words = (name: string) =>
  name
    .split(/[-_]|(?=[A-Z])/)
    .map(bare)
    .sort()
    .join();

/** Whether a key is an attempt at the chart's name, or a level that was pasted along with the values. */
const standsForChart = (key: string, addon: Overridden, chart: string) =>
  [addon, chart, "values", "valuesOverride"].some((name) => bare(name) === bare(key) || words(name) === words(key));

/** The values as they are written when they sit under these keys. */
const nesting = (...keys: string[]) =>
  `valuesOverride: ${keys.reduceRight((inner, key) => `{${/^[\w.-]{1,100}$/.test(key) ? key : show(key)}: ${inner}}`, "…")}`;

function wrapperProblem(key: string, addon: Overridden): string | undefined {
  const { charts, own = [] } = wrappers[addon];
  const read = [...charts, ...own];
  if (key === "global" || read.includes(key)) return undefined;
  const chart = nearest(key, charts)!;
  const meant = read.find((name) => bare(name) === bare(key)) ?? (standsForChart(key, addon, chart) && chart);
  return (
    `No chart reads ${show(key)}, so it does nothing: Cozystack's chart takes values only under ${read.join(", ")}. ` +
    `Write ${meant ? nesting(meant) : nesting(chart, key)}.`
  );
}

/** A public chart's own keys are too many to list, so only those are judged that cannot be among them. */
function publicProblem(key: string, addon: Overridden, chart: string): string | undefined {
  if (wrappers[addon].own?.includes(key)) {
    return `Only Cozystack's chart reads ${show(key)}, so it does nothing on this profile. Remove it.`;
  }
  if (key === chart || !standsForChart(key, addon, chart)) return undefined;
  return `No chart reads ${show(key)}, so it does nothing. Put its values directly in valuesOverride, or write ${nesting(chart)}.`;
}

/** A path as `helm --set` takes it. In a map it is one key, and none of these charts has such a key at its top. */
function dottedProblem(key: string, start: (first: string) => readonly string[]): string | undefined {
  if (key.length > 200 || !/^[\w-]+(\.[\w-]+)+$/.test(key)) return undefined;
  const steps = key.split(".");
  return `Helm does not split ${show(key)} at its dots, so no chart reads it. Write ${nesting(...start(steps[0]!), ...steps)}.`;
}

function checkNesting(addon: Overridden, publicChart: string | undefined, given: Data, report: Report): void {
  const { charts, own = [] } = wrappers[addon];
  const level = (first: string) =>
    publicChart || ["global", ...charts, ...own].includes(first) ? [] : [nearest(first, charts)!];
  for (const [key, value] of Object.entries(given)) {
    const problem = publicChart ? publicProblem(key, addon, publicChart) : wrapperProblem(key, addon);
    report.at(key).warn("values-override", dottedProblem(key, level) ?? problem);
    if (!charts.includes(key) || !isData(value)) continue;
    for (const inner of Object.keys(value))
      report.at(key, inner).warn(
        "values-override",
        dottedProblem(inner, () => [key]),
      );
    if (!isData(dig(value, key))) continue;
    report
      .at(key, key)
      .warn("values-override", `${show(key)} is there twice, so no chart reads its values. Write ${nesting(key)}.`);
  }
}

/** The parts of NVIDIA's operator that install software on the host, if its values turn them on. A null restores the chart's default, on. */
export const hostInstallers = (values: unknown): string[] =>
  ["driver", "toolkit"].filter((part) => dig(dig(values, "gpu-operator") ?? values, part, "enabled") !== false);

function checkGpuOperator(addon: Addon, context: AddonContext, report: Report): void {
  for (const part of hostInstallers(addonValues(addon, context))) {
    const unwrapped = addon.publicChart && part in context.addons.gpuOperator.valuesOverride;
    (unwrapped ? report : report.at("gpu-operator"))
      .at(part, "enabled")
      .hazard(
        "gpu-operator-driver",
        `It makes the operator install its own ${part}, which cannot work on Talos. Remove it or set it to false, and ` +
          `take the ${part} from an extension in the pool's schematic.`,
        part,
      );
  }
}

/** NVIDIA's chart installs both parts unless it is told not to. Values in a Secret cannot be seen. */
function checkOwnGpuOperator(addon: Addon, context: AddonContext, report: Report): void {
  if (addon.publicChart?.name !== "gpu-operator" || addon.spec?.(context).valuesFrom) return;
  for (const part of hostInstallers(addonValues(addon, context))) {
    const fault = `With these values the operator installs its own ${part}, which cannot work on Talos.`;
    report
      .at("custom", addon.releaseName!, "values", part, "enabled")
      .hazard("gpu-operator-driver", `${fault} Set ${part}.enabled to false, or use addons.gpuOperator.`, part);
  }
}

/** @param report That of the tenant's `addons`. */
export function checkOverrides(set: AddonSet, context: AddonContext, report: Report): void {
  for (const addon of enabledAddons(set, context)) {
    const key = addon.overrides;
    if (!key) {
      checkOwnGpuOperator(addon, context, report);
      continue;
    }
    const at = report.at(key, "valuesOverride");
    checkNesting(key, addon.publicChart?.name, context.addons[key].valuesOverride, at);
    if (key === "gpuOperator") checkGpuOperator(addon, context, at);
  }
}
