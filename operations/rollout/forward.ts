/** What it costs to put reverted pools forward again. State has their new templates, so no plan has a step for that. */
import { refOf } from "../../components/base/kubernetes/names";
import type { LivePool } from "../../components/live/tenant";
import type { Impact } from "../impact/model";
import { Reads } from "../impact/reads";
import { readImpact } from "../impact/statement";
import type { PoolSubject, Subject } from "../impact/subject";
import type { Management } from "../kubeconfig/reach";
import { limitsOf } from "../plan/pools";
import { beforeOf, type Templates, viewsOf } from "./before";

function poolSubject({ name, deployment, templates }: LivePool, tried: Templates | undefined): PoolSubject {
  return {
    pool: name,
    address: { namespace: deployment.metadata.namespace, name: deployment.metadata.name },
    action: "rolled",
    shrinks: false,
    limits: limitsOf(deployment),
    template: templates.machine && { ...templates.machine, name: tried?.machine ?? templates.machine.name },
  };
}

/**
 * @param pools By tenant, the names of those that are put forward.
 * @param seconds The most that the statement's reads may take.
 */
export async function forwardImpact(
  management: Management,
  pools: ReadonlyMap<string, readonly string[]>,
  seconds: number,
): Promise<Impact> {
  const viewOf = viewsOf(management.live);
  const subjects = [...pools].map(async ([tenant, names]): Promise<Subject> => {
    const { cluster, pools: all } = (await viewOf(tenant)).tenant(refOf(tenant));
    const before = beforeOf(cluster);
    const own = all.filter(({ name }) => names.includes(name));
    const rolled = own.map((pool) => poolSubject(pool, before?.pools[pool.name]?.tried));
    return { tenant, action: "changed", pools: rolled, edits: [], window: { state: "unknown" } };
  });
  const reads = new Reads(management, seconds);
  try {
    return await readImpact(await Promise.all(subjects), reads);
  } finally {
    reads.end();
  }
}
