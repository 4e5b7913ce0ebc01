/** What the live cluster says about a golden. It can hold a pool back or warn, and never decides what is built. */
import type Big from "big.js";
import type { ResourceAttributes } from "kubernetes-types/authorization/v1";
import { redact } from "../base/checks/problems";
import { kinds } from "../base/kubernetes/kinds";
import type { Address, LiveObject } from "../base/kubernetes/live-object";
import { formatDuration } from "../base/values/duration";
import { parseQuantity } from "../base/values/quantity";
import type { Golden } from "../model/catalog/resolve";
import { cloneClassProblem, cloneSizeProblem } from "../model/catalog/rules";
import { type LiveCluster, poll } from "./cluster";
import { ifReadable, unreadable } from "./errors";
import type { Found } from "./objects";

export interface ImportState {
  readonly state: "ready" | "importing" | "stuck" | "missing";
  readonly restarts: number;
  /** Completes "The golden ...". */
  readonly summary: string;
}

/** A failing import never reaches `Failed`: its pod restarts for ever. This many restarts count as stuck. */
const stuckAfterRestarts = 3;

export function importState(volume: Found<"DataVolume"> | undefined): ImportState {
  if (!volume || volume.metadata.deletionTimestamp) return { state: "missing", restarts: 0, summary: "does not exist" };
  const phase = volume.status?.phase ?? "Pending";
  const restarts = volume.status?.restartCount ?? 0;
  if (phase === "Succeeded") return { state: "ready", restarts, summary: "is imported" };

  const running = volume.status?.conditions?.find(({ type }) => type === "Running");
  const stopped = running?.status === "False";
  const source = redact(volume.spec?.source?.http?.url ?? "its source");
  if (phase === "Failed" || (stopped && restarts >= stuckAfterRestarts)) {
    const error = redact(running?.message ?? phase).replace(/\.$/, "");
    return { state: "stuck", restarts, summary: `cannot be imported from ${source} (${restarts} restarts: ${error})` };
  }
  const progress = volume.status?.progress ?? "no progress yet";
  return { state: "importing", restarts, summary: `is still being imported from ${source} (${phase}, ${progress})` };
}

export const readImportState = async (live: LiveCluster, golden: Golden): Promise<ImportState> =>
  importState(await live.get(kinds.DataVolume, golden));

/** Resolves once the golden can be cloned. `say` is told once if there is a wait. */
export async function awaitImport(
  live: LiveCluster,
  golden: Golden,
  { pool, seconds, say }: { pool: string; seconds: number; say: (message: string) => void },
): Promise<void> {
  let first: ImportState | undefined;
  let last: ImportState | undefined;
  const outcome = await poll(seconds, async () => {
    const seen = await ifReadable(readImportState(live, golden));
    if (seen === unreadable && first) return undefined;
    last = seen === unreadable ? await readImportState(live, golden) : seen;
    if (!first && last.state === "importing") say(`Pool ${pool} waits for ${golden.name}, which ${last.summary}.`);
    first ??= last;
    // `Running` is true again during each retry, so a poll may never catch it false.
    return last.state !== "importing" || last.restarts >= first.restarts + stuckAfterRestarts ? last : undefined;
  });
  if (outcome?.state === "ready") return;
  const remedy =
    last!.state === "missing"
      ? "Apply the stack that owns the catalog, with --refresh if the golden was deleted by hand."
      : outcome
        ? "Mend the source or the catalog entry, then run again."
        : `It was given ${formatDuration(seconds)}. Run again, or raise platform.timeouts.goldenImport.`;
  throw new Error(
    `Pool ${pool} is held back: its golden ${golden.namespace}/${golden.name} ${last!.summary}. ${remedy}`,
  );
}

/** The classes that claim to be the default for a VM's disk, the one that CDI takes first. */
export function defaultClasses<Class extends LiveObject>(classes: readonly Class[]): Class[] {
  const marked = (key: string) =>
    classes
      .filter(({ metadata }) => metadata.annotations?.[key] === "true")
      .sort((a, b) => Date.parse(b.metadata.creationTimestamp) - Date.parse(a.metadata.creationTimestamp));
  const forVms = marked("storageclass.kubevirt.io/is-default-virt-class");
  return forVms.length > 0 ? forVms : marked("storageclass.kubernetes.io/is-default-class");
}

const defaultStorageClass = async (live: LiveCluster): Promise<string> =>
  defaultClasses(await live.list(kinds.StorageClass))[0]?.metadata.name ?? "";

/** What a claim really holds, which a provisioner may have rounded up. */
export const capacityOf = (claim: Found<"PersistentVolumeClaim"> | undefined): Big | undefined =>
  parseQuantity(claim?.status?.capacity?.storage ?? "");

/** Asks the cluster's authorizer what KubeVirt asks before it clones a disk for a VM in that namespace. */
export async function mayClone(live: LiveCluster, namespace: string, golden: Address): Promise<boolean> {
  const allowed = async (resource: ResourceAttributes) => {
    const review = (await live.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", {
      spec: {
        user: `system:serviceaccount:${namespace}:default`,
        groups: ["system:serviceaccounts", `system:serviceaccounts:${namespace}`, "system:authenticated"],
        resourceAttributes: { verb: "create", namespace: golden.namespace, name: golden.name, ...resource },
      },
    })) as Found<"SubjectAccessReview"> | undefined;
    return review?.status?.allowed === true;
  };
  return (
    namespace === golden.namespace ||
    (await allowed({ group: "cdi.kubevirt.io", resource: "datavolumes", subresource: "source" })) ||
    allowed({ resource: "pods" })
  );
}

/** Repeats the checks of the files with what only the cluster knows: the golden's real size, and the default class. */
export async function liveCloneProblem(
  live: LiveCluster,
  golden: Golden,
  disk: { readonly size: Big; readonly storageClass: string },
  compatible: readonly (readonly string[])[],
): Promise<string | undefined> {
  const claim = await live.get(kinds.PersistentVolumeClaim, golden);
  const capacity = capacityOf(claim);
  const goldenClass = claim?.spec?.storageClassName ?? golden.storageClass;
  const fallback = goldenClass && disk.storageClass ? "" : await defaultStorageClass(live);
  return (
    (capacity && cloneSizeProblem(disk.size, capacity)) ??
    cloneClassProblem(disk.storageClass || fallback, goldenClass || fallback, compatible)
  );
}
