/** Finds what an update without checkpoints has created and state does not hold. */
import { knownKinds } from "../../components/base/kubernetes/kinds";
import type { LiveObject } from "../../components/base/kubernetes/live-object";
import type { LiveCluster } from "../../components/live/cluster";
import { hasStarted } from "../../components/live/hibernation";
import { atVersion, conditionOf, type Found, stackOf, titleOf } from "../../components/live/objects";
import { resourceName } from "../pulumi/events";
import { inParallel } from "../shards/parallel";
import { type Intended, type Intent, tenantOf } from "./intent";

const readsAtOnce = 16;

/** Live objects by their resource's URN. */
export type Leftovers = ReadonlyMap<string, LiveObject>;

/** @param recorded The URNs that state holds. */
export async function findLeftovers(
  live: LiveCluster,
  { resources, owner }: Intent,
  recorded: ReadonlySet<string>,
): Promise<Leftovers> {
  const sought = resources.flatMap(({ urn, object }) => (object && !recorded.has(urn) ? { urn, object } : []));
  const found = await inParallel(sought, readsAtOnce, async ({ urn, object }) => {
    const made = await live.get(atVersion(knownKinds[object.kind], object.apiVersion), object.metadata);
    return made && stackOf(made) === owner && !made.metadata.deletionTimestamp ? [[urn, made] as const] : [];
  });
  return new Map(found.flat());
}

function isUnready(object: LiveObject): boolean {
  if (object.kind === "Certificate") return conditionOf(object, "Ready")?.status !== "True";
  return object.kind === "KamajiControlPlane" && !hasStarted(object as Found<"KamajiControlPlane">);
}

/** Those that an update would wait for. */
export const unreadyAmong = (leftovers: Leftovers): string[] => [...leftovers.values()].filter(isUnready).map(titleOf);

/** The objects that are made only once the run-time inputs have been saved. */
const followsJoinInputs = ({ urn, object }: Intended) =>
  urn.includes(":WorkerPool$") || (object?.kind === "Secret" && object.metadata.name.endsWith("-oidc-kubeconfig"));

/**
 * The URNs of the leftovers and of all that they depend on, in an order in which they can be created. The engine's events
 * name no dependencies, but a component saves its values before its objects, with two exceptions.
 */
export function catchUpTargets({ resources }: Intent, leftovers: Leftovers, recorded: ReadonlySet<string>): string[] {
  const parents = new Map(resources.map(({ urn, parent }) => [urn, parent]));
  const left = resources.filter(({ urn }) => leftovers.has(urn));
  const begun = new Set<string>();
  for (const { parent } of left) {
    for (let at: string | undefined = parent; at && !begun.has(at); at = parents.get(at)) begun.add(at);
  }
  const joined = new Set(left.filter(followsJoinInputs).map(({ urn }) => tenantOf(urn)));

  const isNeeded = ({ urn, parent, object }: Intended) => {
    if (object) return leftovers.has(urn);
    if (/talos-fleet:index:\w+$/.test(urn.split("::")[2] ?? "")) return begun.has(urn);
    const name = resourceName(urn).split("/").at(-1)!;
    if (urn.includes(":Stash::")) {
      // It follows the whole tenant, and the next update makes it. Until then each object has a hook that protects it.
      if (name === "deletion-protection") return false;
      if (name.startsWith("join-inputs-")) return joined.has(tenantOf(urn));
    }
    return begun.has(parent);
  };
  return resources.filter((resource) => !recorded.has(resource.urn) && isNeeded(resource)).map(({ urn }) => urn);
}
