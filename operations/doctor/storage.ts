/** StorageClasses, and whether CDI will clone in the storage layer or copy over the network. */
import { capacityOf, defaultClasses } from "../../components/live/golden-health";
import type { LiveView } from "../../components/live/view";
import { machineTemplate, templateNames } from "../../components/model/pool/templates";
import { disksOf, substrateOf } from "../../components/model/substrate";
import { groupBy, some } from "../common/lists";
import { type Check, error, poolTitle, warning } from "./check";

export const checkStorageClasses: Check = async function* (cluster, { platform, catalog, tenants, pools }) {
  const disks = [
    ...(catalog?.managed ? catalog.goldens : []).map(({ storageClass, name }) => ({ storageClass, user: name })),
    ...pools.flatMap((pool) =>
      disksOf(machineTemplate(pool, templateNames(pool))).map((disk) => ({ ...disk, user: poolTitle(pool) })),
    ),
  ];
  const offered = new Set(
    tenants.flatMap(({ controlPlane: { cluster: own } }) =>
      substrateOf(own).workersArePods ? [own.storageClass, ...own.platform.storageClasses].filter(Boolean) : [],
    ),
  );
  if (platform && disks.length + offered.size === 0) return;

  const classes = await cluster.list("StorageClass");
  const names = classes.map(({ metadata }) => metadata.name);
  const defaults = defaultClasses(classes).map(({ metadata }) => metadata.name);
  const choice = names.length > 0 ? `Create it, or name one of ${some(names, 10)}.` : "Create it.";
  const wanted = groupBy(disks, (disk) => disk.storageClass);
  if (!platform && defaults.length === 0) {
    yield warning("Default StorageClass", "There is none, so every golden and pool must name its storageClass.");
  }
  for (const [name, users] of wanted) {
    const who = some([...new Set(users.map(({ user }) => user))]);
    if (name && !names.includes(name)) {
      yield error(`StorageClass ${name}`, `It does not exist, so there is no disk for ${who}. ${choice}`);
    } else if (!name && defaults.length === 0) {
      yield error(
        "Default StorageClass",
        `There is none, so there is no disk for ${who}. Mark one, or set storageClass.`,
      );
    } else if (!name && defaults.length > 1) {
      const message = `${defaults.join(", ")} all claim to be it, and the newest is used for ${who}. Leave one marked.`;
      yield warning("Default StorageClass", message);
    }
  }
  for (const name of offered) {
    if (names.includes(name) || wanted.has(name)) continue;
    yield warning(`StorageClass ${name}`, `It is offered inside tenants, but does not exist. ${choice}`);
  }
};

/** The name itself, or that of the default class if it is empty. */
export async function classNamed(cluster: LiveView, name: string): Promise<string> {
  return name || (defaultClasses(await cluster.list("StorageClass"))[0]?.metadata.name ?? "");
}

interface Clone {
  readonly from: string;
  readonly to: string;
  /** The golden's, if it exists. */
  readonly volumeMode?: string;
  readonly grows: boolean;
}

/** Why CDI would copy the disk. The tests come in CDI's own order. Another check reports a class that is missing. */
async function copyReason(cluster: LiveView, { from, to, volumeMode, grows }: Clone): Promise<string | undefined> {
  const [source, target] = await Promise.all([cluster.named("StorageClass", from), cluster.named("StorageClass", to)]);
  if (!source || !target) return undefined;
  const driver = target.provisioner ?? "";
  if (!(await cluster.named("CSIDriver", driver))) return `its driver ${driver} has no CSIDriver. Use a CSI class.`;

  const profile = await cluster.named("StorageProfile", to);
  const override = (await cluster.list("CDI"))[0]?.spec?.cloneStrategyOverride;
  const strategy = override ?? profile?.status?.cloneStrategy ?? "snapshot";
  const setting = override ? "cloneStrategyOverride on the CDI resource" : `cloneStrategy on StorageProfile ${to}`;
  if (strategy === "copy") return `the clone strategy is copy. Set ${setting} to csi-clone or snapshot.`;
  if (strategy === "snapshot" && !(await cluster.list("VolumeSnapshotClass")).some((it) => it.driver === driver)) {
    return `the clone strategy is snapshot, and ${driver} has no VolumeSnapshotClass. Create one, or set ${setting} to csi-clone.`;
  }
  if (source.provisioner !== driver) {
    return `its driver ${driver} is not the golden's, ${source.provisioner}. Use classes of one driver.`;
  }
  const modeOf = (of: typeof profile) => of?.status?.claimPropertySets?.[0]?.volumeMode;
  const modes = [volumeMode ?? modeOf(await cluster.named("StorageProfile", from)), modeOf(profile)];
  if (modes[0] && modes[1] && modes[0] !== modes[1]) {
    return `its volume mode is ${modes[1]} and the golden's is ${modes[0]}. Give both StorageProfiles the same.`;
  }
  if (grows && !target.allowVolumeExpansion) {
    return "they are larger than their golden, and the class cannot grow a volume. Set its allowVolumeExpansion: true.";
  }
  return undefined;
}

export const checkCloneStrategy: Check = async function* (cluster, { pools }) {
  const copies = [];
  for (const pool of pools) {
    const { clone, diskSize } = pool.machine;
    if (!clone || !diskSize) continue;
    const { golden } = clone;
    const claim = await cluster.get("PersistentVolumeClaim", golden.namespace, golden.name);
    const to = await classNamed(cluster, clone.storageClass);
    const reason = await copyReason(cluster, {
      from: await classNamed(cluster, claim?.spec?.storageClassName ?? golden.storageClass),
      to,
      volumeMode: claim?.spec?.volumeMode,
      grows: diskSize.gt(capacityOf(claim) ?? golden.size),
    });
    if (reason) copies.push({ pool, to, reason });
  }
  for (const alike of groupBy(copies, ({ to, reason }) => `${to} ${reason}`).values()) {
    const [{ to, reason }] = alike;
    const who = some(alike.map(({ pool }) => poolTitle(pool)));
    yield warning(`StorageClass ${to}`, `The disks of ${who} are copied over the network and not cloned: ${reason}`);
  }
};
