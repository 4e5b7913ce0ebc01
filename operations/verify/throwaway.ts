/** The fleet that `verify` deploys: the real platform, and one small tenant that resembles a real one. */
import { isError, Report } from "../../components/base/checks/problems";
import { checkShape } from "../../components/base/checks/shape";
import { toYaml } from "../../components/base/kubernetes/manifest";
import { shortHash } from "../../components/base/values/canonical";
import { type Data, isData, unlessEmpty } from "../../components/base/values/data";
import { formatDuration } from "../../components/base/values/duration";
import type { Golden } from "../../components/model/catalog/resolve";
import { catalogSchema } from "../../components/model/catalog/schema";
import type { Cluster } from "../../components/model/cluster/cluster";
import { collisions } from "../../components/model/fleet/collisions";
import type { SourceFile } from "../../components/model/fleet/files";
import { type Fleet, type FleetTenant, parseFleet } from "../../components/model/fleet/load";
import { idOf } from "../../components/model/fleet/part";
import { fleetTenantSchema } from "../../components/model/fleet/schema";
import { outboundOf } from "../../components/model/platform/outbound";
import { platformSchema } from "../../components/model/platform/schema";
import { patchesOf } from "../../components/model/pool/patches";
import type { Pool } from "../../components/model/pool/resolve";
import { clusterSettings } from "../../components/model/substrate/proxmox/schema";
import { defaultFlavour } from "../../components/model/talos/flavour";
import type { Tenant } from "../../components/model/tenant/resolve";
import { Refused } from "../change/draft";
import { CannotRun } from "../common/outcome";
import { matchTenants } from "../common/tenants";

export interface Wanted {
  /** The `project/stack` of the throwaway stack. The tenant's name follows from it, so a later run finds it. */
  readonly owner: string;
  readonly namespace: string;
  readonly patienceSeconds: number;
  /** The tenant to resemble, as `name` or `namespace/name`. */
  readonly like?: string;
  /** Free addresses for workers on Proxmox. */
  readonly addresses?: readonly string[];
}

/** `main` has one worker throughout. `spare` has none until the autoscaler asks for one. */
export type PoolName = "main" | "spare";

/** Pods choose a pool by this role. */
export const roleOf = (pool: PoolName): string => `verify-${pool}`;

export const throwawayName = (owner: string): string => `verify-${shortHash(owner)}`;

export interface Throwaway {
  readonly tenant: Tenant;
  /** The tenant of the fleet that it resembles, if the fleet has any. */
  readonly model?: string;
  /** The golden that its workers clone, if they do. */
  readonly golden?: Golden;
  /** Its fleet as first deployed, with another machine config for `main`, and without the tenant. */
  readonly files: Record<"first" | "rolled" | "empty", SourceFile>;
}

function modelOf({ tenants }: Fleet, { like, namespace }: Wanted): FleetTenant | undefined {
  if (like === undefined) {
    return tenants.find(({ tenant }) => tenant.controlPlane.cluster.namespace === namespace) ?? tenants[0];
  }
  const ids = tenants.map(idOf);
  if (ids.length === 0) throw new CannotRun("--like: The fleet has no tenants. Leave the option out.");
  const [id, ...others] = matchTenants(ids, like);
  if (others.length > 0) throw new CannotRun(`--like: This may be ${[id, ...others].join(" or ")}. Give one of them.`);
  return tenants[ids.indexOf(id!)];
}

/** A GPU may not be free, and a large worker may not fit. */
function cheapestPool(tenant: Tenant): Pool | undefined {
  const memory = ({ machine }: Pool) => machine.size.memory?.toNumber() ?? Infinity;
  return tenant.pools.filter(({ settings }) => settings.gpus.length === 0).sort((a, b) => memory(a) - memory(b))[0];
}

/** The keys of a tenant and of a pool that say how it runs on this management cluster, and not what it is for. */
function resemblance(fleet: Fleet, model: FleetTenant | undefined, { namespace, addresses }: Wanted) {
  if (!model) {
    const { schematicID, version } = fleet.catalog?.goldens[0]?.flavour ?? defaultFlavour;
    return { tenant: { talos: { schematicID, version } }, pool: {} };
  }
  const settings = checkShape(fleetTenantSchema, model.section.value, new Report())!;
  const { version, substrate, storageClass, network, talos, images } = settings;
  // Cozystack sets these for each namespace, so another namespace's serve only where the platform has none.
  const platform =
    settings.namespace === namespace
      ? settings.platform
      : { dataStore: fleet.platform.dataStore || settings.platform.dataStore };
  const cheapest = cheapestPool(model.tenant);
  const pool = cheapest?.settings;
  const own = substrateKeys[substrate](model, pool, addresses);
  const { instanceType, resources, diskSize, osImage, image, placement } = pool ?? {};
  return {
    tenant: {
      ...{ version, substrate, storageClass, network, talos, images, platform },
      ...outboundKeys(model.tenant.controlPlane.cluster),
      ...own.tenant,
    },
    pool: {
      ...{ instanceType, resources, diskSize, osImage: osImage ?? image, placement },
      ...{ storageClass: pool?.storageClass, talos: pool?.talos, version: pool?.version },
      ...(cheapest && patchedKeys(cheapest)),
      ...own.pool,
    },
  };
}

/** A patch may build on what these keys add, as one does that encrypts a disk, and is not valid without it. */
function patchedKeys(pool: Pool) {
  const { disks, labels, sysctls } = pool.settings;
  return patchesOf(pool).length > 0 ? { disks, labels, sysctls } : {};
}

/** The throwaway tenant may be in another namespace, so each Secret is named with its own. */
function outboundKeys(cluster: Cluster) {
  const { proxy, registryCredentials } = outboundOf(cluster);
  const dropped = Object.entries(cluster.registryCredentials ?? {}).filter(([, { secretName }]) => !secretName);
  return {
    proxy: proxy ? { ...cluster.proxy, credentials: proxy.credentials ?? cluster.proxy?.credentials } : cluster.proxy,
    timeServers: cluster.timeServers,
    trustedCAs: cluster.trustedCAs,
    registryCredentials: unlessEmpty(Object.fromEntries([...dropped, ...registryCredentials])),
  };
}

function ownProxmox(model: FleetTenant, addresses: readonly string[] | undefined) {
  if (!addresses) {
    throw new CannotRun(
      `--addresses: ${idOf(model)} runs on Proxmox, where workers need addresses of their own. Give three or more ` +
        "that are free, like 10.0.0.250-10.0.0.253.",
    );
  }
  const settings = clusterSettings(model.tenant.controlPlane.cluster);
  const storageClasses = settings.csi.storageClasses.map((offered) => ({ ...offered, reclaimPolicy: "Delete" }));
  return { ...settings, ipv4Config: { ...settings.ipv4Config, addresses }, csi: { ...settings.csi, storageClasses } };
}

type SubstrateKeys = (
  model: FleetTenant,
  pool?: Pool["settings"],
  addresses?: readonly string[],
) => { tenant?: object; pool?: object };

/** The keys of a tenant and of a pool that only one substrate has. */
const substrateKeys: Record<Cluster["substrate"], SubstrateKeys> = {
  kubevirt: () => ({}),
  proxmox: (model, pool, addresses) => ({
    tenant: { proxmox: ownProxmox(model, addresses) },
    pool: { proxmox: pool?.proxmox },
  }),
};

function sharedSections({ shared }: Fleet, patience: number) {
  const written = (key: string) => shared.find(({ origin }) => origin([]).path[0] === key)?.value;
  const catalog = written("catalog");
  const timeouts = {
    controlPlane: formatDuration(patience),
    goldenImport: formatDuration(patience),
    // The Cluster's deletion may take five times this.
    teardown: formatDuration(Math.ceil(patience / 5)),
  };
  return {
    platform: {
      ...checkShape(platformSchema, written("platform") ?? {}, new Report()),
      defaultClass: undefined,
      shards: undefined,
      timeouts,
    },
    catalog: catalog === undefined ? undefined : checkShape(catalogSchema, catalog, new Report()),
  };
}

const withoutAlias = (keys: Data): Data =>
  isData(keys.talos) ? { ...keys, talos: { ...keys.talos, alias: undefined } } : keys;

const fileOf = (fleet: object): SourceFile => ({ name: "verify.yaml", text: toYaml(fleet) });

function refusal(problems: readonly { path: string; message: string }[]): Refused {
  const reason = ({ path, message }: (typeof problems)[number]) =>
    `The throwaway tenant's ${path.replace(/^tenants\[0\]\.?/, "") || "entry"}: ${message}`;
  return new Refused(problems.map(reason));
}

/** @throws Refused if the tenant is not valid, alone or beside the fleet's. */
function resolveBeside(fleet: Fleet, file: SourceFile): Tenant {
  const loaded = parseFleet([file]);
  if (!loaded.fleet) throw refusal(loaded.problems.filter(isError));
  const all = [...fleet.tenants, ...loaded.fleet.tenants];
  const { tenant, section } = all.at(-1)!;
  const clashes = collisions(
    all.map((entry) => entry.tenant),
    (index) => all[index]!.section.place(),
  );
  // Even what is only a warning, such as a shared address, could disturb a real tenant.
  const findings = clashes.at(-1)!;
  if (findings.length > 0) throw refusal(findings.map(section.locate));
  return tenant;
}

/**
 * @param importGolden For a cluster on which the fleet's catalog has not been deployed. The throwaway stack then imports
 * the golden under a revision of its own, which nothing else clones. Otherwise it only uses the fleet's.
 */
export function planThrowaway(fleet: Fleet, wanted: Wanted, importGolden?: Golden): Throwaway {
  const model = modelOf(fleet, wanted);
  const like = resemblance(fleet, model, wanted);
  if (wanted.addresses && !("proxmox" in like.tenant)) {
    throw new CannotRun("--addresses: This is for Proxmox. Leave it out, or name a tenant on Proxmox with --like.");
  }
  const { platform, catalog: declared } = sharedSections(fleet, wanted.patienceSeconds);
  let catalog = declared && { ...declared, managed: false };
  let [cluster, pool]: [Data, Data] = [like.tenant, like.pool];
  if (declared && importGolden) {
    const revision = 10_000 + (parseInt(shortHash(wanted.owner), 16) % 90_000);
    const entry = declared.images?.[fleet.catalog!.goldens.findIndex(({ name }) => name === importGolden.name)];
    const images = [{ ...defaultFlavour, ...entry, schematicID: importGolden.flavour.schematicID, revision }];
    catalog = { ...declared, images, cloneNamespaces: [wanted.namespace] };
    // The aliases of the fleet's other goldens mean nothing in this catalog.
    [cluster, pool] = [withoutAlias(cluster), withoutAlias(pool)];
    pool = { ...pool, osImage: { builtin: { ...importGolden.flavour, revision } } };
  }
  const sized = (name: PoolName, minReplicas: number) => ({
    ...pool,
    ...{ minReplicas, maxReplicas: 1, maxSurge: 1, maxUnavailable: 0, roles: [roleOf(name)] },
  });
  const withMain = (main: object) => {
    const tenant = {
      ...cluster,
      name: throwawayName(wanted.owner),
      namespace: wanted.namespace,
      deletionProtection: false,
      // Teardown cannot reach volumes on Proxmox. There the claim is deleted inside the tenant.
      deleteVolumes: !wanted.addresses,
      controlPlane: { replicas: 1 },
      nodeGroups: { main: { ...sized("main", 1), ...main }, spare: sized("spare", 0) },
    };
    return fileOf({ platform, catalog, tenants: [tenant] });
  };
  const files = {
    first: withMain({}),
    // Any setting of the kubelet might be overridden by a patch, and then nothing would roll.
    rolled: withMain({ labels: { ...(pool.labels as Data | undefined), "talos-fleet/verify": "rolled" } }),
    empty: fileOf({ platform }),
  };
  const tenant = resolveBeside(fleet, files.first);
  return { tenant, model: model && idOf(model), golden: tenant.pools[0]!.machine.clone?.golden, files };
}
