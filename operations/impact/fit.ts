/** Whether the peaks of some tenants fit the management cluster at the same time. It reads nothing. */
import { refOf } from "../../components/base/kubernetes/names";
import { groupBy } from "../common/lists";
import { hostAnswers } from "./hosts";
import { answer, type Answer, type Demand, type Impact, type Room, together } from "./model";
import { quotaAnswer } from "./quota";
import { storageAnswers } from "./storage";

export interface Claimant {
  /** `namespace/name`. */
  readonly tenant: string;
  readonly demand: Demand;
}

export interface Fit {
  readonly quota: Answer;
  readonly capacity: Answer;
}

/** An answer for each tenant, if all of them peak at once. */
export function fitOfEach(claimants: readonly Claimant[], room: Room): Fit[] {
  const demands = claimants.map(({ demand }) => demand);
  const neighbours = groupBy(claimants, ({ tenant }) => refOf(tenant).namespace);
  const [hosts, storage] = [hostAnswers(demands, room.hosts), storageAnswers(demands, room.storage)];
  return claimants.map(({ tenant, demand }, i) => {
    const { namespace } = refOf(tenant);
    const all = neighbours.get(namespace)!.map((neighbour) => neighbour.demand);
    return {
      quota: quotaAnswer(namespace, demand, all, room.quotas[namespace]),
      capacity: together([hosts[i]!, storage[i]!, answer([], demand.unknown.capacity)]),
    };
  });
}

/**
 * Whether these tenants' changes fit the quotas and the hosts if they are applied together, as of when the plan was made.
 * @param tenants Each as `namespace/name`. One that the plan does not change needs nothing. By default, all.
 */
export function fitsTogether(
  plan: { readonly impact?: Impact; readonly tenants: readonly unknown[] },
  tenants?: readonly string[],
): Answer {
  const { impact } = plan;
  if (!impact) return answer([], plan.tenants.length > 0 ? ["The plan was made without an impact statement."] : []);
  const chosen = impact.tenants.filter(({ tenant }) => tenants?.includes(tenant) ?? true);
  const named = (tenant: string, { verdict, reasons }: Answer) => ({
    verdict,
    reasons: reasons.map((reason) => `${tenant}: ${reason}`),
  });
  return together(
    fitOfEach(chosen, impact.room).flatMap(({ quota, capacity }, i) =>
      [quota, capacity].map((part) => named(chosen[i]!.tenant, part)),
    ),
  );
}
