/** The first links: the golden, and each worker's clone or import. */
import { capacityOf, importState, mayClone } from "../../components/live/golden-health";
import { cloneSizeProblem } from "../../components/model/catalog/rules";
import type { Address, LiveObject } from "../../components/live/cluster";
import { addressText, conditionOf, type Disk, disksOf, idOf } from "../../components/live/objects";
import { digText } from "../../components/base/values/data";
import { counted } from "../../cli/outcome";
import { broken, describeCommand, type Diagnosis, first, notice, quoted } from "./diagnosis";
import type { Snapshot } from "../../cli/status/snapshot";

export async function diagnoseGolden(snapshot: Snapshot, golden: Address): Promise<Diagnosis | undefined> {
  // The snapshot may be of one namespace, so an absence is asked about once more.
  const listed = snapshot.find("DataVolume", golden);
  const read = async () => ({ volume: await snapshot.cluster.get("DataVolume", golden.namespace, golden.name) });
  const answer = listed ? { volume: listed } : await snapshot.probe("a DataVolume", read);
  if (!answer) return undefined;
  const { volume } = answer;
  const { state, summary } = importState(volume);
  if (state === "ready") return undefined;
  const message = `Golden ${addressText(golden)} ${summary}, so no worker can be cloned from it.`;
  if (!volume || state === "missing") {
    return broken(
      "golden",
      message,
      "Apply the stack that owns the catalog, with --refresh if it was deleted by hand.",
    );
  }
  if (state === "importing") {
    const remedy = `If its progress stands still, see: ${describeCommand(volume)}`;
    return snapshot.clock.pending(volume.metadata.creationTimestamp, "golden", message, remedy);
  }
  const remedy =
    digText(volume, "status", "phase") === "Failed"
      ? "CDI will not try again. Correct the checksum if it is wrong, delete the DataVolume, and run `pulumi up --refresh` in the stack that owns the catalog."
      : "Mend the source, and CDI goes on by itself. If the entry is wrong, list it again with a higher revision.";
  return broken("golden", message, remedy);
}

/** The KubeVirt provider puts the VM's name before each disk's. */
const volumeOf = (snapshot: Snapshot, { metadata }: LiveObject, disk: Disk) =>
  snapshot.find("DataVolume", { namespace: metadata.namespace, name: `${metadata.name}-${disk.name}` });

async function cloneObstacle(snapshot: Snapshot, vm: LiveObject, disk: Disk, source: Address) {
  const namespace = vm.metadata.namespace ?? "";
  const allowed = await snapshot.probe("clone rights", (cluster) =>
    cluster.once(["mayClone", namespace, source], () => mayClone(cluster.live, namespace, source)),
  );
  if (allowed === false) {
    const remedy =
      "Add the namespace to catalog.cloneNamespaces. If the grant was deleted by hand, run `pulumi up --refresh`.";
    return broken("clone", `VMs in ${namespace} may not clone ${addressText(source)}.`, remedy);
  }
  const capacity = capacityOf(await snapshot.fetch("PersistentVolumeClaim", source));
  const problem = capacity && disk.size && cloneSizeProblem(disk.size, capacity);
  return problem ? broken("clone", `The disk of ${vm.metadata.name} cannot be cloned.`, problem) : undefined;
}

async function diagnoseDisk(snapshot: Snapshot, vm: LiveObject, disk: Disk): Promise<Diagnosis | undefined> {
  const volume = volumeOf(snapshot, vm, disk);
  const phase = digText(volume, "status", "phase") ?? "Pending";
  if (phase === "Succeeded" || snapshot.unread.has("DataVolume")) return undefined;
  // Without the right to clone, KubeVirt does not even make the DataVolume.
  const obstacle = disk.source && (await cloneObstacle(snapshot, vm, disk, disk.source));
  if (obstacle || !volume) return obstacle;

  const { creationTimestamp } = volume.metadata;
  const look = `See: ${describeCommand(volume)}`;
  if (disk.source) {
    const message = `The clone ${idOf(volume)} is not finished (${phase})${quoted(conditionOf(volume, "Running", "Bound"))}`;
    return snapshot.clock.pending(
      creationTimestamp,
      "clone",
      message,
      `Check the StorageClass and its free space. ${look}`,
    );
  }
  const { state, summary } = importState(volume);
  const message = `The disk ${idOf(volume)} ${summary}.`;
  return state === "stuck"
    ? broken("import", message, "Mend the source, or the pool's imageFactoryURL, schematicID or version.")
    : snapshot.clock.pending(creationTimestamp, "import", message, look);
}

/** For a VM that has not started. */
export async function diagnoseDisks(snapshot: Snapshot, vm: LiveObject): Promise<Diagnosis | undefined> {
  return first(await Promise.all(disksOf(vm).map((disk) => diagnoseDisk(snapshot, vm, disk))));
}

/** A copy works, but sends the whole image over the pod network for every worker. */
export async function diagnoseCopies(snapshot: Snapshot, vms: readonly LiveObject[]): Promise<Diagnosis | undefined> {
  const copies = vms
    .flatMap((vm) => disksOf(vm).flatMap((disk) => volumeOf(snapshot, vm, disk) ?? []))
    .filter(({ metadata }) => metadata.annotations?.["cdi.kubevirt.io/cloneType"] === "copy");
  if (!copies[0]) return undefined;
  const claim = await snapshot.fetch("PersistentVolumeClaim", copies[0].metadata);
  const reason = quoted({ message: claim?.metadata.annotations?.["cdi.kubevirt.io/cloneFallbackReason"] });
  const message = `The clone of ${counted(copies.length, "disk")} fell back to a copy over the network${reason}`;
  return notice("clone", message, "Run `talos-fleet doctor`, which checks the StorageClasses and the clone strategy.");
}
