// Which pods fit which Nodes, and which pool should grow for the rest.
import Big from "big.js";
import type { KubeObject } from "../../kube/objects";
import { amountOf } from "../quantities";

export type Resources = Record<string, string | number>;

export interface Taint {
  key: string;
  value?: string;
  effect?: string;
}

interface Container {
  restartPolicy?: string;
  resources?: { requests?: Resources };
}

export interface Pod extends KubeObject {
  spec: {
    nodeName?: string;
    nodeSelector?: Record<string, string>;
    tolerations?: (Partial<Taint> & { operator?: string })[];
    schedulingGates?: object[];
    containers: Container[];
    initContainers?: Container[];
  };
}

/** A Node that exists or could exist, with the pods that it holds. */
export interface Place {
  readonly labels: Record<string, string>;
  readonly taints: readonly Taint[];
  readonly capacity: Resources;
  readonly pods: readonly Pod[];
}

export interface Candidate {
  /** What a new Node of the pool would be. */
  readonly template: Place;
  /** How many more Nodes it may have. */
  readonly room: number;
}

export const hasLabels = (labels: Record<string, string> = {}, wanted: Record<string, string> = {}): boolean =>
  Object.entries(wanted).every(([key, value]) => labels[key] === value);

const sum = (amounts: Big[]) => amounts.reduce((total, amount) => total.plus(amount), Big(0));

/** Init containers run one at a time, beside the sidecars that started before them. */
function requestOf({ spec }: Pod, resource: string): Big {
  if (resource === "pods") return Big(1);
  const asked = (container: Container) => amountOf(container.resources?.requests?.[resource] ?? 0);
  let sidecars = Big(0);
  let peak = Big(0);
  for (const container of spec.initContainers ?? []) {
    const running = sidecars.plus(asked(container));
    if (container.restartPolicy === "Always") sidecars = running;
    if (running.gt(peak)) peak = running;
  }
  const steady = sidecars.plus(sum(spec.containers.map(asked)));
  return steady.gt(peak) ? steady : peak;
}

const tolerates = ({ spec }: Pod, taint: Taint) =>
  !["NoSchedule", "NoExecute"].includes(taint.effect ?? "") ||
  (spec.tolerations ?? []).some(
    ({ key, operator, value = "", effect }) =>
      (!key || key === taint.key) &&
      (!effect || effect === taint.effect) &&
      (operator === "Exists" || value === (taint.value ?? "")),
  );

const spare = (place: Place, resource: string) =>
  amountOf(place.capacity[resource] ?? 0).minus(sum(place.pods.map((pod) => requestOf(pod, resource))));

function fits(pod: Pod, place: Place): boolean {
  const { containers, initContainers = [], nodeSelector } = pod.spec;
  const resources = [...containers, ...initContainers].flatMap((it) => Object.keys(it.resources?.requests ?? {}));
  return (
    hasLabels(place.labels, nodeSelector) &&
    place.taints.every((taint) => tolerates(pod, taint)) &&
    ["pods", ...resources].every((resource) => requestOf(pod, resource).lte(spare(place, resource)))
  );
}

/** Puts a pod in the first of the places that it fits, and says whether there was one. */
function settle(pod: Pod, places: Place[]): boolean {
  const index = places.findIndex((place) => fits(pod, place));
  const place = places[index];
  if (place) places[index] = { ...place, pods: [...place.pods, pod] };
  return !!place;
}

/** The pods that are left once the places are full. */
export function homeless(pods: readonly Pod[], places: readonly Place[]): Pod[] {
  const filling = [...places];
  return pods.filter((pod) => !settle(pod, filling));
}

export interface Growth<T> {
  readonly pool: T;
  readonly nodes: number;
  readonly pods: readonly Pod[];
}

/** The pool whose new Nodes would leave the least CPU and memory unused, and how many the pods need of it. */
export function bestGrowth<T extends Candidate>(pods: readonly Pod[], pools: readonly T[]): Growth<T> | undefined {
  const options = pools.flatMap((pool) => {
    const added: Place[] = [];
    const helped = pods.filter((pod) => {
      if (settle(pod, added)) return true;
      if (added.length >= pool.room || !fits(pod, pool.template)) return false;
      added.push(pool.template);
      return settle(pod, added);
    });
    if (added.length === 0) return [];
    const unused = (resource: string) =>
      sum(added.map((place) => spare(place, resource))).toNumber() /
      (amountOf(pool.template.capacity[resource] ?? 1).toNumber() * added.length);
    return [{ pool, nodes: added.length, pods: helped, waste: unused("cpu") + unused("memory") }];
  });
  return options.sort((one, other) => one.waste - other.waste)[0];
}
