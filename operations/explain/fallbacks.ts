/** The keys whose value, where nobody writes it, comes from another key or is worked out. */
import type { Path } from "../../components/base/checks/problems";
import { dig, isData, unlessEmpty } from "../../components/base/values/data";
import { formatDuration } from "../../components/base/values/duration";
import { formatBytes } from "../../components/base/values/quantity";
import type { Cluster } from "../../components/model/cluster/cluster";
import { redirectImages } from "../../components/model/platform/images";
import { outboundOf } from "../../components/model/platform/outbound";
import { namespaceSettingsSchema } from "../../components/model/platform/schema";
import { builtFrom } from "../../components/model/pool/built-from";
import { reservationKeys } from "../../components/model/pool/reservations";
import type { Pool } from "../../components/model/pool/resolve";
import type { Tenant } from "../../components/model/tenant/resolve";

/** A key of the tenant with its classes, or of the fleet's platform. */
export interface Source {
  readonly in: "tenant" | "platform";
  readonly path: Path;
}

export interface Fallback {
  readonly path: Path;
  /** What is in force. Undefined if the key has no value for this tenant. */
  readonly value: unknown;
  /** Where it comes from if the key itself is not written: the first of these that is. */
  readonly sources?: readonly Source[];
  /** Whether `""` is a choice, and does not merely leave the key unset. */
  readonly emptyCounts?: boolean;
}

const tenantKey = (...path: Path): Source => ({ in: "tenant", path });
const platformKey = (...path: Path): Source => ({ in: "platform", path });

function poolFallbacks(pool: Pool): Fallback[] {
  const { machine, health, settings, cluster } = pool;
  const own = (...path: Path) => tenantKey("nodeGroups", pool.name, ...path);
  const inputs = builtFrom(pool);
  const image = settings.image && !settings.osImage ? "image" : "osImage";
  const chosenDisk = (key: string) => [own(image, "builtin", key), own(image, "factory", key)];
  const flavour = (key: "version" | "schematicID") => ({
    path: ["talos", key],
    value: machine.flavour[key],
    sources: [
      ...chosenDisk(key),
      own("talos", key),
      own("talos", "alias"),
      tenantKey("talos", key),
      tenantKey("talos", "alias"),
    ],
  });
  const stamped = (key: string, value: unknown, ...nearer: Source[]) => ({
    path: ["talos", key],
    value,
    sources: [
      ...nearer,
      own("talos", key),
      tenantKey("talos", key),
      settings.stamp ? own("stamp", key) : platformKey("workerDefaults", key),
    ],
    emptyCounts: true,
  });
  const healthKey = (key: string, value: unknown) => ({
    path: [key],
    value,
    sources: [tenantKey("nodeHealthCheck", key)],
  });
  const sizeKey = (key: "cpu" | "memory", value: string | undefined) => ({
    path: ["resources", key],
    value: settings.resources[key] || value,
    sources: [own("instanceType")],
  });
  const fallbacks: Fallback[] = [
    { path: ["version"], value: pool.version, sources: [tenantKey("version")] },
    { path: ["instanceType"], value: inputs.instanceType },
    sizeKey("cpu", machine.size.cores?.toFixed()),
    sizeKey("memory", machine.size.memory && formatBytes(machine.size.memory)),
    { path: ["storageClass"], value: inputs.storageClass, sources: [tenantKey("storageClass")] },
    {
      path: ["bootDisk"],
      value: machine.clone ? `a clone of ${machine.clone.golden.name}` : machine.download?.url,
      sources: [
        own(image, "builtin"),
        own(image, "factory"),
        own("stamp", "clone"),
        platformKey("workerDefaults", "clone"),
      ],
    },
    flavour("version"),
    flavour("schematicID"),
    stamped(
      "imageFactoryURL",
      machine.download?.originUrl.replace(/\/image\/[0-9a-f]{64}\/.*/, ""),
      own(image, "factory", "imageFactoryURL"),
    ),
    stamped("installerRepository", pool.originImages.installer.replace(/\/[^/]*$/, "")),
    {
      path: ["talos", "registryMirrors"],
      value: unlessEmpty(pool.registries.mirrors),
      sources: [tenantKey("talos", "registryMirrors"), platformKey("registries", "mirrors"), platformKey("airGap")],
    },
    { path: ["kernelModules"], value: unlessEmpty(pool.kernelModules) },
    ...reservationKeys.map((key) => ({ path: ["kubelet", key], value: inputs[`kubelet.${key}`] })),
    { path: ["maxSurge"], value: pool.rollLimits.maxSurge },
    { path: ["maxUnavailable"], value: pool.rollLimits.maxUnavailable },
    healthKey("maxUnhealthy", health.maxUnhealthy),
    healthKey("nodeStartupTimeout", formatDuration(health.startupSeconds)),
    healthKey("readyUnknownTimeout", formatDuration(health.readyUnknownSeconds)),
    healthKey("readyFalseTimeout", formatDuration(health.readyFalseSeconds)),
    {
      path: ["maxNodeProvisionTime"],
      value: formatDuration(pool.provisionSeconds),
      sources: [tenantKey("maxNodeProvisionTime")],
    },
    { path: ["substrate"], value: cluster.substrate, sources: [tenantKey("substrate")] },
  ];
  return fallbacks.map((fallback) => ({ ...fallback, path: own(...fallback.path).path }));
}

/** What the platform gives a tenant's workers, where the tenant has nothing in its place. */
function workerFallbacks(cluster: Cluster): Fallback[] {
  const { platform } = cluster;
  const { proxy } = outboundOf(cluster);
  const inherited = (value: unknown, ...path: Path) => ({
    path,
    value,
    sources: [platformKey(...path)],
    emptyCounts: true,
  });
  const hosts = Object.entries(platform.registryCredentials ?? {}).filter(
    ([host]) => !cluster.registryCredentials?.[host],
  );
  return [
    ...(["http", "https", "noProxy"] as const).map((key) =>
      inherited(cluster.proxy?.[key] ?? platform.proxy?.[key], "proxy", key),
    ),
    inherited(proxy?.credentials, "proxy", "credentials"),
    ...(["timeServers", "trustedCAs"] as const).map((key) => inherited(cluster[key] ?? platform[key], key)),
    ...hosts.map(([host, secret]) => inherited(secret, "registryCredentials", host)),
    ...(platform.talos?.patches ?? []).map((value, i) => ({
      path: ["platform", "talos", "patches", i],
      value,
      sources: [platformKey("talos", "patches", i)],
    })),
  ];
}

/** Each setting of the control plane that the tenant takes from the platform. */
function inheritedSettings({ cluster: { platform }, settings, flags }: Tenant["controlPlane"]): Fallback[] {
  const keysUnder = (...path: Path): Path[] => {
    const map = dig(platform, ...path);
    return isData(map) ? Object.keys(map).map((key) => [...path, key]) : [];
  };
  const whole = [["encryption"], ["controlPlane", "audit"]].filter((path) => dig(settings, ...path) === undefined);
  const paths = [["featureGates"], ["controlPlane", "placement"], ["controlPlane", "exposure"], ...whole]
    .flatMap((path) => keysUnder(...path))
    .filter((path) => dig(settings, ...path) === undefined);
  const companions = (["controllerManager", "scheduler"] as const).filter((name) => platform.controlPlane?.[name]);
  return [
    ...paths.map((path) => ({ path, value: dig(platform, ...path) })),
    ...companions.map((name) => ({ path: ["controlPlane", name, "extraArgs"], value: flags[name] })),
  ].map((fallback) => ({ ...fallback, sources: [platformKey(...fallback.path)] }));
}

/** Each value of the platform's own addons that the tenant leaves as it is. */
function inheritedAddons(shared: unknown, own: unknown, path: Path): Fallback[] {
  if (isData(shared) && (own === undefined || isData(own)))
    return Object.keys(shared).flatMap((key) => inheritedAddons(shared[key], dig(own, key), [...path, key]));
  return own === undefined ? [{ path, value: shared, sources: [platformKey(...path)], emptyCounts: true }] : [];
}

export function fallbacksOf({ controlPlane, pools, shard, maintenance, addons }: Tenant): Fallback[] {
  const { cluster, host } = controlPlane;
  const { platform } = cluster;
  const images = redirectImages(platform.airGap, controlPlane.images);
  const isUsed = (image: string) => cluster.substrate === "proxmox" || !image.startsWith("proxmox");
  return [
    { path: ["version"], value: cluster.version },
    { path: ["storageClass"], value: cluster.storageClass || undefined, emptyCounts: true },
    { path: ["host"], value: host, sources: [tenantKey("platform", "host"), platformKey("host")] },
    { path: ["shard"], value: shard, sources: [platformKey("shards", "count")] },
    {
      path: ["maintenance", "timeZone"],
      value: maintenance?.timeZone,
      sources: [platformKey("maintenance", "timeZone")],
    },
    { path: ["maintenance", "windows"], value: maintenance?.windows, sources: [platformKey("maintenance", "windows")] },
    {
      path: ["platform", "maintenance", "freezes"],
      value: platform.maintenance?.freezes,
      sources: [platformKey("maintenance", "freezes")],
    },
    ...namespaceSettingsSchema.keyof().options.map((key) => ({
      path: ["platform", key],
      value: platform[key],
      sources: [platformKey(key)],
      emptyCounts: true,
    })),
    ...Object.entries(images)
      .filter(([name]) => isUsed(name))
      .map(([name, value]) => ({ path: ["images", name], value, sources: [platformKey("images", name)] })),
    ...workerFallbacks(cluster),
    ...inheritedSettings(controlPlane),
    ...inheritedAddons(platform.addons?.custom, addons.addons.custom, ["addons", "custom"]),
    ...pools.flatMap(poolFallbacks),
  ];
}
