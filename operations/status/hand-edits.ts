/** Edits made past Pulumi, from the API server's record of who last set each field. Values are never shown. */
import { knownKinds } from "../../components/base/kubernetes/kinds";
import { isKind, type LiveObject, type ManagedFields } from "../../components/base/kubernetes/live-object";
import { keys } from "../../components/base/kubernetes/names";
import { isData } from "../../components/base/values/data";
import { builtFromOf, isOurWrite, stackOf, titleOf } from "../../components/live/objects";
import { some } from "../common/lists";
import { type StatusFinding, notice, restoreRemedy } from "./diagnosis";

/** Managers are named after their programs, and most controllers' program is `manager`. Helm wrote adopted objects. */
const controllers =
  /^(manager|helm|capi-.*|cert-manager.*|cluster-autoscaler|before-first-apply|.*-(manager|controller|operator))$/;

/** Any tool may add labels and annotations. Only these change what talos-fleet or Cluster API does. */
const steeringKey =
  /^(talos-fleet|cluster\.x-k8s\.io|capacity\.cluster-autoscaler\.kubernetes\.io|kamaji\.clastix\.io)\//;

/** Their specs cannot be edited, so another writer there is whoever made an adopted one. */
const immutable = ["DataVolume", "KubevirtMachineTemplate", "TalosConfigTemplate"];

function paths(fields: unknown, at: string[] = []): string[][] {
  const children = Object.entries(isData(fields) ? fields : {}).filter(([key]) => key !== ".");
  if (children.length === 0) return [at];
  // The key of a list's item holds a part of its value.
  return children.flatMap(([key, part]) => (key.startsWith("f:") ? paths(part, [...at, key.slice(2)]) : [at]));
}

function isEdit({ kind }: LiveObject, [top, field, key = ""]: string[]): boolean {
  if (top === "metadata") return (field === "labels" || field === "annotations") && steeringKey.test(key);
  if (top === undefined || top === "status" || immutable.includes(kind)) return false;
  // The number of workers is the autoscaler's, and anyone's within the pool's bounds.
  return !(kind === "MachineDeployment" && field === "replicas");
}

function editsBy(object: LiveObject, entry: ManagedFields): string | undefined {
  if (isOurWrite(entry) || entry.subresource === "status" || controllers.test(entry.manager ?? "")) return undefined;
  const edited = paths(entry.fieldsV1).filter((path) => isEdit(object, path));
  if (edited.length === 0) return undefined;
  const fields = some([...new Set(edited.map((path) => path.join(".")))], 5);
  return `${entry.manager ?? "someone"} set ${fields}${entry.time ? ` at ${entry.time}` : ""}`;
}

/** What a pool's own annotations give away, whoever wrote it. A removed field leaves no other trace. */
function contradictions(object: LiveObject): string[] {
  if (!isKind(object, knownKinds.MachineDeployment)) return [];
  const { annotations = {} } = object.metadata;
  const stated = builtFromOf(object).version;
  const version = object.spec?.template?.spec?.version;
  const replicas = Number(object.spec?.replicas);
  const [min, max] = [annotations[keys.minSize], annotations[keys.maxSize]];
  return [
    stated && stated !== version && `its version is ${version}, and its workers are built for ${stated}`,
    !(min && max) && "a bound of the autoscaler was removed",
    (replicas < Number(min) || replicas > Number(max)) &&
      `it is scaled to ${replicas}, outside its bounds of ${min} to ${max}`,
  ].filter((found) => typeof found === "string");
}

export function diagnoseEdits(object: LiveObject): StatusFinding | undefined {
  // Controllers copy annotations to what they make, but not the record of our own writes.
  const entries = object.metadata.managedFields ?? [];
  if (!stackOf(object) || !entries.some(isOurWrite) || object.metadata.deletionTimestamp) return undefined;
  const edits = [...entries.flatMap((entry) => editsBy(object, entry) ?? []), ...contradictions(object)];
  if (edits.length === 0) return undefined;
  const remedy = `${restoreRemedy} That leaves a field which the fleet does not set: remove it by hand.`;
  return notice("hand-edit", `${titleOf(object)} was edited by hand: ${edits.join("; ")}.`, remedy);
}
