/** Whether the management cluster's Nodes have room for new pods. A pod needs all its room on one host. */
import type { Container, PodSpec } from "kubernetes-types/core/v1";
import type { Found } from "../../components/live/objects";
import { groupBy } from "../common/lists";
import { counted } from "../common/outcome";
import { amountsOf, amountText, less, most, positive, sum, times } from "./amounts";
import { type Amounts, answer, type Answer, type Demand, fine, type HostRoom, type Pods, type Reading } from "./model";
import { admits } from "./selectors";

type Node = Found<"Node">;
type Pod = Found<"Pod">;

/** As the scheduler and a quota count them: an init container runs alone, but for the sidecars that came before it. */
export function podAmounts(spec: Partial<PodSpec> | undefined, side: "requests" | "limits"): Amounts {
  const of = ({ resources }: Container) => amountsOf({ ...resources?.limits, ...resources?.[side] });
  const sidecars: Amounts[] = [];
  const starts = (spec?.initContainers ?? []).map((container) => {
    const running = sum([...sidecars, of(container)]);
    if (container.restartPolicy === "Always") sidecars.push(of(container));
    return running;
  });
  return sum([most([...starts, sum([...sidecars, ...(spec?.containers ?? []).map(of)])]), amountsOf(spec?.overhead)]);
}

export const isRunning = ({ status }: Pod): boolean => status?.phase !== "Succeeded" && status?.phase !== "Failed";

export const isReady = ({ status }: Node | Pod): boolean =>
  status?.conditions?.some(({ type, status: holds }) => type === "Ready" && holds === "True") ?? false;

export function hostRoom(nodes: readonly Node[], pods: readonly Pod[]): HostRoom[] {
  const byHost = groupBy(pods.filter(isRunning), ({ spec }) => spec?.nodeName);
  return nodes
    .filter((node) => isReady(node) && !node.spec?.unschedulable)
    .map(({ metadata, spec, status }) => {
      const own = byHost.get(metadata.name) ?? [];
      const taken = sum([...own.map((pod) => podAmounts(pod.spec, "requests")), { pods: own.length }]);
      return {
        name: metadata.name,
        labels: metadata.labels ?? {},
        taints: (spec?.taints ?? []).map(({ key, value, effect }) => ({ key, value, effect })),
        free: positive(less(amountsOf(status?.allocatable), taken)),
      };
    });
}

type Free = Map<HostRoom, Amounts>;

/** The small margin is for thousandths of a core, which binary fractions do not hold exactly. */
const roomFor = (free: Amounts, [name, each]: [string, number]) =>
  Math.max(0, Math.floor((free[name] ?? 0) / each + 1e-9));

/** Takes the room of as many of the pods as fit, and says why the rest do not. */
function place(pods: Pods, free: Free, isAfterOthers: boolean): string | undefined {
  const needs = Object.entries(positive(pods.requests));
  const freed = groupBy(pods.freed?.hosts ?? [], (name) => name);
  const hosts = [...free.keys()]
    .filter((host) => admits(host, pods))
    .sort((a, b) => Number(freed.has(b.name)) - Number(freed.has(a.name)));
  if (hosts.length === 0)
    return `No ready host has the labels that ${pods.of} asks for, and only taints that it tolerates.`;
  const before = hosts.map((host) =>
    freed.has(host.name)
      ? sum([free.get(host)!, times(pods.freed!.requests, freed.get(host.name)!.length)])
      : free.get(host)!,
  );

  let left = pods.count;
  for (const [i, host] of hosts.entries()) {
    const taken = Math.min(left, ...needs.map((need) => roomFor(before[i]!, need)));
    if (taken === 0) continue;
    const after = less(before[i]!, Object.fromEntries(needs.map(([name, each]) => [name, each * taken])));
    // What a pool's old workers give back comes too late for the others.
    const now = Object.entries(free.get(host)!).map(([name, had]) => [name, Math.min(had, after[name] ?? 0)] as const);
    free.set(host, Object.fromEntries(now));
    if ((left -= taken) === 0) return undefined;
  }

  const short = needs.filter((need) => before.reduce((room, each) => room + roomFor(each, need), 0) < pods.count);
  const wanted = (short.length > 0 ? short : needs).map(([name, each]) => `${amountText(name, each)} of ${name}`);
  const others = isAfterOthers ? ", beside the rest of the change" : "";
  return (
    `The hosts have room for ${pods.count - left} of the ${counted(pods.count, "new pod")} of ${pods.of}${others}. ` +
    `Each needs ${wanted.join(", ")}.`
  );
}

const isDevice = (name: string) => name.includes("/");

/** An answer for each demand, if all are made at once. The pods that are hardest to place go first. */
export function hostAnswers(demands: readonly Demand[], hosts: Reading<readonly HostRoom[]> | undefined): Answer[] {
  if (!hosts || "unread" in hosts) {
    const unknown = answer([], [`The free room on the hosts is unknown. ${hosts?.unread ?? ""}`.trim()]);
    return demands.map(({ pods }) => (pods.length > 0 ? unknown : fine));
  }
  const devices = ({ requests }: Pods) => Object.keys(requests).filter(isDevice).length;
  const rules = ({ nodeSelector = {}, terms = [] }: Pods) => Object.keys(nodeSelector).length + terms.length;
  const queue = demands
    .flatMap(({ pods }) => pods)
    .sort(
      (a, b) => devices(b) - devices(a) || rules(b) - rules(a) || (b.requests.memory ?? 0) - (a.requests.memory ?? 0),
    );
  const free: Free = new Map(hosts.value.map((host) => [host, host.free]));
  const problems = new Map(queue.map((pods, i) => [pods, place(pods, free, i > 0)]));
  return demands.map(({ pods }) => answer(pods.flatMap((each) => problems.get(each) ?? [])));
}
