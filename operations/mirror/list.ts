/** Everything that a fleet downloads, where it is published, and where the fleet looks for it behind its air gap. */
import { isData, sortedEntries } from "../../components/base/values/data";
import { setOf } from "../../components/model/addons";
import { enabledAddons } from "../../components/model/addons/releases";
import type { Chart } from "../../components/model/addons/charts";
import { storageObjects } from "../../components/model/addons/storage";
import { kamajiImages, kamajiManifest } from "../../components/model/control-plane/manifests";
import { type Fleet, type LoadedFleet, loadFleet } from "../../components/model/fleet/load";
import {
  type AirGap,
  mirroredRegistries,
  qualifyImage,
  redirectChartRepository,
  redirectImage,
  redirectRegistry,
} from "../../components/model/platform/air-gap";
import { serviceManifests } from "../../components/model/tenant/manifests";
import type { Tenant } from "../../components/model/tenant/resolve";

export interface MirrorItem {
  readonly type: "chart" | "disk-image" | "image";
  readonly source: string;
  /** Null if the fleet has no air gap. */
  readonly target: string | null;
  /** On a chart: how Helm is asked for it. */
  readonly chart?: Omit<Chart, "images">;
  /** On an image that only a chart names. */
  readonly inChart?: string;
}

export interface MirrorList {
  readonly items: MirrorItem[];
  /** Where workers look for any image of these registries, listed or not. */
  readonly registries: { readonly source: string; readonly target: string }[];
  /** What the list cannot know. */
  readonly notes: string[];
}

const pauseImage = "registry.k8s.io/pause";

const imageItem = (airGap: AirGap | undefined, image: string, inChart?: string): MirrorItem => ({
  type: "image",
  source: qualifyImage(image),
  target: airGap ? redirectImage(airGap, image) : null,
  inChart,
});

function chartItems(airGap: AirGap | undefined, { images, ...chart }: Chart): MirrorItem[] {
  const at = (repository: string) => `${repository}/${chart.name}:${chart.version}`;
  const target = airGap ? at(redirectChartRepository(airGap, chart.repository)) : null;
  return [
    { type: "chart", source: at(chart.repository), target, chart },
    ...images.map((image) => imageItem(airGap, image, chart.name)),
  ];
}

const diskItem = (airGap: AirGap | undefined, disk: { url: string; originUrl: string }): MirrorItem => ({
  type: "disk-image",
  source: disk.originUrl,
  target: airGap ? disk.url : null,
});

function imageFields(value: unknown): unknown[] {
  if (Array.isArray(value)) return value.flatMap(imageFields);
  return isData(value) ? [value.image, ...Object.values(value).flatMap(imageFields)] : [];
}

function tenantItems(airGap: AirGap | undefined, tenant: Tenant): MirrorItem[] {
  const { controlPlane, pools, addons } = tenant;
  const set = setOf(addons);
  // Of all the images that the tenant could run, those that its substrate and profile do run.
  const running = new Set(
    imageFields([kamajiManifest(controlPlane), serviceManifests(tenant), storageObjects(set, addons)]),
  );
  const images = [
    ...Object.values(controlPlane.images).filter((image) => running.has(redirectImage(airGap, image))),
    ...kamajiImages(controlPlane),
    ...pools.flatMap(({ originImages }) => Object.values(originImages)),
    pauseImage,
  ];
  return [
    ...enabledAddons(set, addons).flatMap(({ publicChart }) => (publicChart ? chartItems(airGap, publicChart) : [])),
    ...images.map((image) => imageItem(airGap, image)),
    ...pools.flatMap(({ machine: { download } }) => (download ? [diskItem(airGap, download)] : [])),
  ];
}

function notesOn({ platform, tenants }: Fleet, items: readonly MirrorItem[]): string[] {
  const addons = tenants.flatMap(({ tenant }) => enabledAddons(setOf(tenant.addons), tenant.addons));
  const bundled = [...new Set(addons.flatMap(({ name, publicChart }) => (publicChart ? [] : [name])))];
  const pools = tenants.flatMap(({ tenant }) => tenant.pools);
  const notes = [
    !platform.airGap && "There are no targets, because platform.airGap is not set.",
    bundled.length > 0 &&
      `Not listed: the charts of ${bundled.join(", ")}, and the images inside them. Cozystack builds them from its own ` +
        "bundle, so its version decides. Mirror them as Cozystack's documentation says.",
    items.some(({ inChart }) => inChart) &&
      "The images inside a chart are those of its pinned version with the computed values. A valuesOverride can add " +
        "others: check with `helm template`. Some charts pull by digest, so copy every platform and keep digests.",
    items.some(({ type, source }) => type === "image" && !/:[^/:]*$/.test(source)) &&
      "An image with no tag gets one at run time: copy its whole repository, or look the tag up. For the pause image, " +
        "run `talosctl image k8s-bundle` with the pools' version of talosctl.",
    pools.some(({ machine }) => !machine.download && !machine.clone) &&
      "Not listed: the disks of VM templates on the hypervisor. Bring in the image that you build each from.",
    tenants.length > 0 &&
      "Each pool is treated as new. One that was created with other platform.workerDefaults keeps its installer and its " +
        "way of getting a disk.",
  ];
  return notes.filter((note) => typeof note === "string");
}

export function mirrorList(fleet: Fleet): MirrorList {
  const { airGap } = fleet.platform;
  const goldens = fleet.catalog?.managed ? fleet.catalog.goldens : [];
  const all = [
    ...goldens.map((golden) => diskItem(airGap, golden)),
    ...fleet.tenants.flatMap(({ tenant }) => tenantItems(airGap, tenant)),
  ];
  const distinct = Object.fromEntries(all.map((item) => [`${item.type} ${item.source}`, item]));
  const items = sortedEntries(distinct).map(([, item]) => item);
  const registries = airGap && fleet.tenants.length > 0 ? mirroredRegistries : [];
  return {
    items,
    registries: registries.map((source) => ({ source, target: redirectRegistry(airGap, source) })),
    notes: notesOn(fleet, items),
  };
}

export interface MirrorOptions {
  /** A fleet file, or a folder of them. */
  readonly path: string;
}

/**
 * Lists the images, charts and disk images that a fleet needs behind an air gap. It reads only the fleet's files.
 * @returns The list, or only the fleet's `problems` if its files have errors.
 */
export function listMirror({ path }: MirrorOptions): MirrorList | Pick<LoadedFleet, "problems"> {
  const { fleet, problems } = loadFleet(path);
  return fleet ? mirrorList(fleet) : { problems };
}
