import { DEFAULT_CLASS_ANNOTATION } from "../cluster/fixtures";
import { collectionPath, ignoring } from "../kube/client";
import { childOf, condition, ownerOf, type KubeObject, type Secret } from "../kube/objects";
import type { Store } from "../kube/store";
import type { Simulator, World } from "./loop";
import { amountOf } from "./quantities";

interface ClaimSpec {
  storageClassName?: string;
  accessModes?: string[];
  volumeMode?: string;
  resources?: { requests?: { storage?: string } };
}

interface HttpSource {
  url: string;
  secretRef?: string;
  certConfigMap?: string;
}

interface CloneSource {
  namespace: string;
  name: string;
}

export type DataVolume = KubeObject<
  { source?: { http?: HttpSource; pvc?: CloneSource }; storage?: ClaimSpec; pvc?: ClaimSpec },
  { phase?: string; restartCount?: number }
>;
type Claim = KubeObject<ClaimSpec, { capacity?: { storage?: string } }>;
type StorageClass = KubeObject & { provisioner: string; volumeBindingMode?: string };
type StorageProfile = KubeObject<unknown, { claimPropertySets?: Pick<ClaimSpec, "accessModes" | "volumeMode">[] }>;

interface Progress {
  readonly phase: string;
  readonly reason: string;
  readonly message: string;
  readonly running?: boolean;
  readonly progress?: string;
  readonly restartCount?: number;
}

const CLAIM = "PersistentVolumeClaim";
const BIND_AT_ONCE = "cdi.kubevirt.io/storage.bind.immediate.requested";
const RESTART_MILLISECONDS = 1000;
const lastRestart = new Map<string | undefined, number>();

/** Imports and clones disks, without moving any data. */
export const dataVolumes: Simulator<DataVolume> = {
  kind: "DataVolume",
  async reconcile(volume, world) {
    const { store, faults } = world;
    const { http, pvc: source } = volume.spec?.source ?? {};
    if (http && faults.hit("import-failed", volume, http.url)) {
      const claim = store.get(CLAIM, volume.metadata.namespace, volume.metadata.name);
      if (claim) await store.client.remove(claim);
      return report(volume, store, { phase: "Failed", reason: "ErrClaimLost", message: "The claim was lost" });
    }
    if (volume.status?.phase === "Succeeded") return;

    const wanted = claimSpecOf(volume, store);
    if (typeof wanted === "string")
      return report(volume, store, { phase: "Pending", reason: "ErrClaimNotValid", message: wanted });
    const delay =
      claimDelay(volume, wanted, store) ??
      (source
        ? await cloneDelay(volume, source, wanted, world)
        : http && ((await importerDelay(volume, http, world)) ?? importDelay(volume, http.url, world)));
    if (delay) return report(volume, store, delay);

    const annotations = source && cloneAnnotations(volume, source, wanted, world);
    const metadata = { ...childOf(volume, volume.metadata.name), labels: volume.metadata.labels, annotations };
    const claim = await store.ensure({ apiVersion: "v1", kind: CLAIM, metadata, spec: wanted });
    const capacity = claim.spec.resources?.requests;
    await store.setStatus(claim, { phase: "Bound", accessModes: wanted.accessModes, capacity });
    if (annotations)
      await store.patch(volume, { metadata: { annotations: { [CLONE_TYPE]: annotations[CLONE_TYPE] } } });
    const message = source ? "Clone Complete" : "Import Complete";
    await report(volume, store, { phase: "Succeeded", reason: "Completed", message, progress: "100.0%" });
  },
};

async function report(volume: DataVolume, store: Store, state: Progress): Promise<void> {
  const { phase, reason, message, running = false, progress = "N/A", restartCount } = state;
  const done = phase === "Succeeded";
  const conditions = [
    condition(volume, "Bound", done, done ? "Bound" : "Pending"),
    condition(volume, "Ready", done, phase),
    condition(volume, "Running", running, reason, message),
  ];
  await store.setStatus(volume, { phase, progress, restartCount, claimName: volume.metadata.name, conditions });
}

/** The claim that a DataVolume asks for, completed from its StorageProfile, or why there can be none. */
function claimSpecOf(volume: DataVolume, store: Store): ClaimSpec | string {
  const asked = volume.spec?.storage ?? volume.spec?.pvc ?? {};
  const fallback = store
    .list("StorageClass")
    .find((it) => it.metadata.annotations?.[DEFAULT_CLASS_ANNOTATION] === "true");
  const storageClassName = asked.storageClassName ?? fallback?.metadata.name ?? "";
  if (!store.get("StorageClass", undefined, storageClassName))
    return `StorageClass "${storageClassName}" does not exist`;
  if (!asked.resources?.requests?.storage) return "No size is given";
  const profile = store.get<StorageProfile>("StorageProfile", undefined, storageClassName);
  const defaults = profile?.status?.claimPropertySets?.[0];
  const accessModes = asked.accessModes ?? defaults?.accessModes;
  if (!accessModes) return `No access mode is given, and the StorageProfile "${storageClassName}" has none`;
  const volumeMode = asked.volumeMode ?? defaults?.volumeMode ?? "Filesystem";
  return { storageClassName, resources: asked.resources, accessModes, volumeMode };
}

/** Why the claim cannot be made, or would not be bound. A worker's disk has its VM for a first consumer. */
function claimDelay(volume: DataVolume, wanted: ClaimSpec, store: Store): Progress | undefined {
  const { namespace, name, annotations = {} } = volume.metadata;
  const claim = store.get(CLAIM, namespace, name);
  if (claim && !ownerOf(claim, "DataVolume"))
    return { phase: "Pending", reason: "ErrResourceExists", message: `The claim ${name} belongs to no DataVolume` };
  const { volumeBindingMode } = store.get<StorageClass>("StorageClass", undefined, wanted.storageClassName ?? "") ?? {};
  const binds = BIND_AT_ONCE in annotations || ownerOf(volume, "KubevirtMachine");
  if (volumeBindingMode !== "WaitForFirstConsumer" || binds) return undefined;
  return { phase: "PendingPopulation", reason: volumeBindingMode, message: "Nothing uses the claim" };
}

/** The importer's pod cannot start without the credentials and the CA bundle that it is given. */
async function importerDelay(volume: DataVolume, { secretRef, certConfigMap }: HttpSource, world: World) {
  const held = (message: string): Progress => ({ phase: "ImportScheduled", reason: "PodCannotStart", message });
  const { namespace } = volume.metadata;
  const { data } = world.store.get<Secret>("Secret", namespace, secretRef ?? "") ?? {};
  if (secretRef && !(data?.accessKeyId && data.secretKey))
    return held(`There is no Secret ${secretRef} with accessKeyId and secretKey`);
  if (!certConfigMap) return undefined;
  const path = `${collectionPath("v1", "ConfigMap", namespace)}/${certConfigMap}`;
  if (await world.store.client.call("GET", path).catch(ignoring(404))) return undefined;
  world.lookAgain(1000);
  return held(`There is no ConfigMap ${certConfigMap}`);
}

/** A failing import never becomes Failed: its pod restarts for ever. */
function importDelay(volume: DataVolume, url: string, { faults, lookAgain }: World): Progress | undefined {
  const phase = "ImportInProgress";
  if (faults.hit("import-404", volume, url) || (URL.canParse(url) && new URL(url).hostname.endsWith(".invalid"))) {
    const { uid } = volume.metadata;
    const restarts = Date.now() - (lastRestart.get(uid) ?? 0) >= RESTART_MILLISECONDS;
    if (restarts) lastRestart.set(uid, Date.now());
    lookAgain((lastRestart.get(uid) ?? 0) + RESTART_MILLISECONDS - Date.now());
    const message = "Unable to connect to http data source: expected status code 200, got 404. Status: 404 Not Found";
    return { phase, reason: "Error", message, restartCount: (volume.status?.restartCount ?? 0) + Number(restarts) };
  }
  if (!faults.hit("import-held", volume, url)) return undefined;
  return { phase, reason: "Pod is running", message: "", running: true, progress: "42.00%" };
}

async function cloneDelay(volume: DataVolume, source: CloneSource, wanted: ClaimSpec, world: World) {
  const held = (reason: string, message: string): Progress => ({ phase: "CloneScheduled", reason, message });
  const { namespace = "" } = volume.metadata;
  const title = `${source.namespace}/${source.name}`;
  const origin = world.store.get<DataVolume>("DataVolume", source.namespace, source.name);
  if (origin && origin.status?.phase !== "Succeeded") return held("CloneSourceNotReady", `${title} is not finished`);
  const size = world.store.get<Claim>(CLAIM, source.namespace, source.name)?.status?.capacity?.storage;
  if (!size) return held("CloneWithoutSource", `${title} does not exist`);
  if (amountOf(wanted.resources?.requests?.storage ?? 0).lt(amountOf(size))) {
    return held("CloneValidationFailed", `The target is smaller than ${title}, which has ${size}`);
  }
  if (source.namespace === namespace || (await mayClone(namespace, source, world.store))) return undefined;
  world.lookAgain(1000);
  return held("UnauthorizedDataVolumeCreate", `ServiceAccount ${namespace}/default may not clone ${title}`);
}

/** Asks the real authorizer about the ServiceAccount that a VM runs as. */
async function mayClone(namespace: string, source: CloneSource, store: Store): Promise<boolean> {
  const review = await store.client.call<{ status: { allowed: boolean } }>(
    "POST",
    "/apis/authorization.k8s.io/v1/subjectaccessreviews",
    {
      spec: {
        user: `system:serviceaccount:${namespace}:default`,
        groups: ["system:serviceaccounts", `system:serviceaccounts:${namespace}`, "system:authenticated"],
        resourceAttributes: {
          verb: "create",
          group: "cdi.kubevirt.io",
          resource: "datavolumes",
          subresource: "source",
          ...source,
        },
      },
    },
  );
  return review.status.allowed;
}

const CLONE_TYPE = "cdi.kubevirt.io/cloneType";

/** CDI compares drivers and volume modes, never the names of classes. */
function cloneAnnotations(volume: DataVolume, source: CloneSource, wanted: ClaimSpec, { store, faults }: World) {
  const origin = store.get<Claim>(CLAIM, source.namespace, source.name)?.spec;
  const driverOf = (claim?: ClaimSpec) =>
    store.get<StorageClass>("StorageClass", undefined, claim?.storageClassName ?? "")?.provisioner;
  const obstacles = {
    "Populators are turned off": volume.metadata.annotations?.["cdi.kubevirt.io/storage.usePopulator"] === "false",
    "The provisioners of source and target differ": driverOf(origin) !== driverOf(wanted),
    "The volume modes of source and target differ": origin?.volumeMode !== wanted.volumeMode,
    "The driver cannot clone this volume": faults.hit("clone-copies", volume),
  };
  const reason = Object.entries(obstacles).find(([, applies]) => applies)?.[0];
  return {
    [CLONE_TYPE]: reason ? "copy" : "csi-clone",
    ...(reason && { "cdi.kubevirt.io/cloneFallbackReason": reason }),
  };
}
