/** The first links: the golden, and each worker's clone or import. */
import type { Address, LiveObject } from "../../components/base/kubernetes/live-object";
import { capacityOf, importState, mayClone } from "../../components/live/golden-health";
import { addressText, conditionOf, idOf } from "../../components/live/objects";
import type { Disk } from "../../components/model/catalog/disk";
import { cloneSizeProblem } from "../../components/model/catalog/rules";
import { disksOf, substrateWithKind } from "../../components/model/substrate";
import { counted } from "../common/outcome";
import { broken, describeCommand, type StatusFinding, first, notice, quoted } from "./diagnosis";
import type { Inspection } from "./inspection";

export async function diagnoseGolden({ view, clock }: Inspection, golden: Address): Promise<StatusFinding | undefined> {
  // The view may have loaded only a tenant's namespace, so a golden that it lacks is read by name.
  const listed = view.find("DataVolume", golden);
  const read = async () => ({ volume: await view.get("DataVolume", golden.namespace, golden.name) });
  const answer = listed ? { volume: listed } : await view.attempt("a DataVolume", read);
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
    return clock.pending(volume.metadata.creationTimestamp, "golden", message, remedy);
  }
  const remedy =
    volume.status?.phase === "Failed"
      ? "CDI will not try again. Correct the checksum if it is wrong, delete the DataVolume, and run `pulumi up --refresh` in the stack that owns the catalog."
      : "Mend the source, and CDI goes on by itself. If the entry is wrong, list it again with a higher revision.";
  return broken("golden", message, remedy);
}

function volumeOf({ view }: Inspection, { kind, metadata }: LiveObject, disk: Disk) {
  const name = substrateWithKind(kind)?.disks?.volumeName(metadata.name, disk);
  return name ? view.find("DataVolume", { namespace: metadata.namespace, name }) : undefined;
}

async function cloneObstacle({ view }: Inspection, vm: LiveObject, disk: Disk, source: Address) {
  const namespace = vm.metadata.namespace ?? "";
  const allowed = await view.attempt("clone rights", () =>
    view.once(["mayClone", namespace, source], () => mayClone(view.live, namespace, source)),
  );
  if (allowed === false) {
    const remedy =
      "Add the namespace to catalog.cloneNamespaces. If the grant was deleted by hand, run `pulumi up --refresh`.";
    return broken("clone", `VMs in ${namespace} may not clone ${addressText(source)}.`, remedy);
  }
  const capacity = capacityOf(await view.attemptGet("PersistentVolumeClaim", source));
  const problem = capacity && disk.size && cloneSizeProblem(disk.size, capacity);
  return problem ? broken("clone", `The disk of ${vm.metadata.name} cannot be cloned.`, problem) : undefined;
}

async function diagnoseDisk(inspection: Inspection, vm: LiveObject, disk: Disk): Promise<StatusFinding | undefined> {
  const volume = volumeOf(inspection, vm, disk);
  const phase = volume?.status?.phase ?? "Pending";
  if (phase === "Succeeded" || inspection.view.unread.has("DataVolume")) return undefined;
  // Without the right to clone, KubeVirt does not even make the DataVolume.
  const obstacle = disk.source && (await cloneObstacle(inspection, vm, disk, disk.source));
  if (obstacle || !volume) return obstacle;

  const { creationTimestamp } = volume.metadata;
  const look = `See: ${describeCommand(volume)}`;
  if (disk.source || disk.isBlank) {
    const message = `The ${disk.isBlank ? "blank disk" : "clone"} ${idOf(volume)} is not finished (${phase})${quoted(conditionOf(volume, "Running", "Bound"))}`;
    return inspection.clock.pending(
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
    : inspection.clock.pending(creationTimestamp, "import", message, look);
}

/** For a VM that has not started. */
export async function diagnoseDisks(inspection: Inspection, vm: LiveObject): Promise<StatusFinding | undefined> {
  return first(await Promise.all(disksOf(vm).map((disk) => diagnoseDisk(inspection, vm, disk))));
}

/** A copy works, but sends the whole image over the pod network for every worker. */
export async function diagnoseCopies(
  inspection: Inspection,
  vms: readonly LiveObject[],
): Promise<StatusFinding | undefined> {
  const copies = vms
    .flatMap((vm) => disksOf(vm).flatMap((disk) => volumeOf(inspection, vm, disk) ?? []))
    .filter(({ metadata }) => metadata.annotations?.["cdi.kubevirt.io/cloneType"] === "copy");
  if (!copies[0]) return undefined;
  const claim = await inspection.view.attemptGet("PersistentVolumeClaim", copies[0].metadata);
  const reason = quoted({ message: claim?.metadata.annotations?.["cdi.kubevirt.io/cloneFallbackReason"] });
  const message = `The clone of ${counted(copies.length, "disk")} fell back to a copy over the network${reason}`;
  return notice("clone", message, "Run `talos-fleet doctor`, which checks the StorageClasses and the clone strategy.");
}
