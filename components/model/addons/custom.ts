/** Addons of the user's own. They become the same objects as a public chart of ours. */
import { type Report, show } from "../../base/checks/problems";
import { maxLabelLength } from "../../base/kubernetes/names";
import { deepMerge, sortedEntries } from "../../base/values/data";
import { isBehindGap, mirroredRegistries, qualifyImage } from "../platform/air-gap";
import type { CustomAddonSettings } from "../platform/custom-addons";
import type { Addon, AddonContext } from "./addon";

/** It keeps the objects' names apart from those of every built-in addon, later ones too. */
const objectSuffix = (name: string) => `addon-${name}`;

const longestRelease = 53;

/** Far above real use. The search for circles takes long among thousands. */
export const mostCustomAddons = 200;

/** Those that are on, each with the tenant's keys over the platform's. */
function entriesOf({ cluster, addons }: AddonContext): [string, CustomAddonSettings][] {
  const [shared, own] = [cluster.platform.addons?.custom, addons.custom];
  if (!shared && !own) return [];
  const merged = deepMerge(shared ?? {}, own ?? {}) as Record<string, CustomAddonSettings>;
  return sortedEntries(merged).filter(([, { enabled = true }]) => enabled);
}

const builtInsNamed = (key: string, builtIn: readonly Addon[]) =>
  builtIn.filter(({ when, overrides }) => when === key || overrides === key);

/** @param builtIn The built-in addons that are on. */
export function customAddons(context: AddonContext, builtIn: readonly Addon[]): Addon[] {
  const entries = entriesOf(context);
  const names = new Set(entries.map(([name]) => name));
  const needed = (key: string) =>
    names.has(key) ? [objectSuffix(key)] : builtInsNamed(key, builtIn).map(({ name }) => name);
  return entries.flatMap(([name, settings]): Addon[] => {
    const { repository, version, chart = name, namespace = name, images = [], values = {}, valuesSecret } = settings;
    if (!repository || !version) return [];
    const addon: Addon = {
      name: objectSuffix(name),
      releaseName: name,
      namespace,
      publicChart: { repository, name: chart, version, images },
      repositorySecret: settings.repositorySecret,
      dependsOn: [...new Set(["cilium", ...(settings.dependsOn ?? []).flatMap(needed)])],
      values: () => values,
      spec: () => (valuesSecret ? { valuesFrom: [{ kind: "Secret", name: valuesSecret }] } : {}),
    };
    return [addon];
  });
}

/** The addons on the way from one back to itself, if there is such a way. */
function circleFrom(start: string, entries: ReadonlyMap<string, CustomAddonSettings>): string[] | undefined {
  const ways = new Map([[start, [start]]]);
  for (const [name, way] of ways) {
    for (const next of entries.get(name)?.dependsOn ?? []) {
      if (next === start) return [...way, start];
      if (!ways.has(next)) ways.set(next, [...way, next]);
    }
  }
  return undefined;
}

function checkImages({ cluster }: AddonContext, images: readonly string[], report: Report): void {
  const { airGap } = cluster.platform;
  images.forEach((image, i) => {
    const host = qualifyImage(image).split("/")[0]!;
    if (!airGap || mirroredRegistries.includes(host) || isBehindGap(airGap, host)) return;
    const remedy = "Name the address that `mirror-list` gives for it in the chart's values.";
    report.at(i).warn("addon-image", `Behind the air gap, workers are not sent elsewhere for ${show(host)}. ${remedy}`);
  });
}

/** @param report That of the tenant's `addons.custom`. */
export function checkCustomAddons(context: AddonContext, builtIn: readonly Addon[], report: Report): void {
  const entries = new Map(entriesOf(context));
  if (entries.size > mostCustomAddons) {
    const remedy = `Keep to ${mostCustomAddons}, or let a Flux inside the tenant install them.`;
    return report.error("limit", `The tenant has ${entries.size} addons of your own. ${remedy}`);
  }
  for (const [name, settings] of entries) {
    const at = report.at(name);
    for (const key of ["repository", "version"] as const) {
      if (!settings[key]) at.at(key).error("required", `Addon ${name} has no ${key}. Add it here or on the platform.`);
    }
    // Flux labels what it installs with the name of the HelmRelease.
    const room = maxLabelLength - `${context.cluster.name}-${objectSuffix("")}`.length;
    if (name.length > longestRelease) {
      at.error("name-too-long", `Helm takes ${longestRelease} characters for a release's name. Shorten ${show(name)}.`);
    } else if (name.length > room) {
      const message = `With the tenant's name, this must fit a label of ${maxLabelLength}. Shorten ${show(name)} to ${room} characters.`;
      at.error("name-too-long", message);
    }
    const { namespace = name } = settings;
    if (builtIn.some((other) => (other.releaseName ?? other.name) === name && other.namespace === namespace)) {
      const message = `A built-in addon is installed as ${show(name)} in ${show(namespace)}, and the two would overwrite each other.`;
      at.error("duplicate", `${message} Rename this one, or use the built-in one alone.`);
    }
    settings.dependsOn?.forEach((key, i) => {
      if (entries.has(key) || builtInsNamed(key, builtIn).length > 0) return;
      const message = `${show(key)} is not an addon that is on. Turn it on, or give a key such as certManager.`;
      at.at("dependsOn", i).error("addon-dependency", message);
    });
    const circle = circleFrom(name, entries);
    at.at("dependsOn").error(
      "addon-dependency",
      circle && `These addons wait for one another: ${circle.join(" → ")}. Remove one of the entries.`,
    );
    checkImages(context, settings.images ?? [], at.at("images"));
  }
}
