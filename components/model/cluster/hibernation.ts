/** What the objects of a hibernated tenant say of it. No template depends on any of this. */
import type { Labels } from "../../base/kubernetes/common";
import { kinds } from "../../base/kubernetes/kinds";
import { isKind } from "../../base/kubernetes/live-object";
import type { Manifest } from "../../base/kubernetes/manifest";
import { keys } from "../../base/kubernetes/names";
import { canonicalJson } from "../../base/values/canonical";
import type { Cluster } from "./cluster";

export interface Bounds {
  readonly minReplicas: number;
  readonly maxReplicas: number;
}

/** What a pool had when its workers were stopped. */
export interface AwakeSize extends Bounds {
  readonly replicas: number;
}

interface Annotated {
  readonly metadata: { readonly annotations?: Labels };
}

/** For a KamajiControlPlane or a MachineDeployment, be it a manifest, old inputs or a live object. */
export const isHibernated = (object: Annotated | undefined): boolean =>
  object?.metadata.annotations?.[keys.hibernated] !== undefined;

/** A count that is zero during hibernation. */
export const whileAwake = ({ hibernated }: Pick<Cluster, "hibernated">, count: number): number =>
  hibernated ? 0 : count;

export const boundAnnotations = ({ minReplicas, maxReplicas }: Bounds): Labels => ({
  [keys.minSize]: String(minReplicas),
  [keys.maxSize]: String(maxReplicas),
});

export const noWorkers: Bounds = { minReplicas: 0, maxReplicas: 0 };

/** A pool's bounds. Cluster API gives a new pool its minimum, so those of a hibernated one are zero, and kept aside. */
export function declaredBounds({ hibernated }: Cluster, { minReplicas, maxReplicas }: Bounds): Labels {
  const bounds = { minReplicas, maxReplicas };
  return hibernated
    ? { ...boundAnnotations(noWorkers), [keys.hibernated]: canonicalJson(bounds) }
    : boundAnnotations(bounds);
}

/** Undefined unless the annotation holds a count under each of these names. Anyone can write an annotation. */
function countsIn<Name extends string>(object: Annotated | undefined, key: string, names: readonly Name[]) {
  try {
    const found = JSON.parse(object?.metadata.annotations?.[key] ?? "") as Record<Name, number>;
    return names.every((name) => Number.isInteger(found[name]) && found[name] >= 0) ? found : undefined;
  } catch {
    return undefined;
  }
}

/** The bounds that a hibernated pool gets back. */
export const awakeBoundsOf = (deployment: Annotated | undefined): Bounds | undefined =>
  countsIn(deployment, keys.hibernated, ["minReplicas", "maxReplicas"]);

export const awakeSizeOf = (deployment: Annotated | undefined): AwakeSize | undefined =>
  countsIn(deployment, keys.awakeSize, ["minReplicas", "maxReplicas", "replicas"]);

/** A controller or an addon of a hibernated tenant. Either would fail for as long as the API server is away. */
export function atRest(service: Manifest): Manifest {
  if (isKind(service, kinds.Deployment) && service.spec) return { ...service, spec: { ...service.spec, replicas: 0 } };
  if (isKind(service, kinds.HelmRelease) && service.spec)
    return { ...service, spec: { ...service.spec, suspend: true } };
  return service;
}
