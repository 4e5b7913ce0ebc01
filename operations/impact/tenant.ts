/** One tenant's statement, but for the two answers that depend on the other tenants. */
import { refOf } from "../../components/base/kubernetes/names";
import { idOf } from "../../components/live/objects";
import { counted } from "../common/outcome";
import { total } from "./amounts";
import { type Block, blocksOf, blockText } from "./budgets";
import { apiServerOf, planeEdit, workloadDemand } from "./control-plane";
import { joined, unknownDemand } from "./demand";
import type { Fit } from "./fit";
import { answer, type Answer, type PoolImpact, type Reading, type ReadyWorkers, type TenantImpact } from "./model";
import { noticeOf } from "./notice";
import { poolDemand } from "./pool-demand";
import { attempt, type Reads } from "./reads";
import type { Subject } from "./subject";
import { spanText } from "./words";
import { type Course, courseOf, medianJoin, readyIn } from "./workers";

export type Draft = Omit<TenantImpact, keyof Fit>;

/** A tenant's customer can make any number of them. */
const mostBlocks = 10;

const nodesOf = ({ leaving }: Course) => leaving.flatMap(({ node }) => node?.name ?? []);

const heldBy = (block: Block, courses: readonly Course[]) =>
  courses.filter((course) => nodesOf(course).some((node) => block.nodes.includes(node)));

function budgetAnswer(blocks: Reading<readonly Block[]>, courses: readonly Course[]): Answer {
  if ("unread" in blocks) return answer([], [`Its disruption budgets could not be read. ${blocks.unread}`]);
  const texts = blocks.value.slice(0, mostBlocks).map((block) => {
    const longest = Math.max(...heldBy(block, courses).map(({ subject }) => subject.drainSeconds ?? Infinity));
    return blockText(block, longest === Infinity ? "for good" : `for ${spanText(longest)}, when drainTimeout ends it`);
  });
  const more = blocks.value.length - mostBlocks;
  return answer(more > 0 ? [...texts, `Drains are held by ${counted(more, "more budget")}.`] : texts);
}

function outageAnswer(subject: Subject, { ready, fewest }: ReadyWorkers, unread: readonly string[]): Answer {
  if (subject.action === "deleted") return answer(["The tenant is deleted."]);
  const apiServer = apiServerOf(subject);
  const problems = [
    apiServer === "stops" && "Its API server stops.",
    apiServer === "restarts" && planeEdit(subject)?.replaced && "Its control plane is deleted and created again.",
    Boolean(ready) && fewest === 0 && "It is left with no ready worker.",
  ];
  return answer(
    problems.filter((problem) => typeof problem === "string"),
    unread,
  );
}

function poolImpact(course: Course, isBlocked: boolean, fallback: number | undefined): PoolImpact {
  const { subject, live, ready, fewest, drained, rounds } = course;
  const joinSeconds = medianJoin(live?.machines ?? []) ?? fallback;
  const joining = rounds === 0 ? 0 : rounds * (joinSeconds ?? NaN);
  const held = isBlocked ? Math.max(1, rounds) * (subject.drainSeconds ?? NaN) : 0;
  const seconds = joining + held;
  return {
    pool: subject.pool,
    ready,
    fewest,
    drained,
    joinSeconds,
    seconds: Number.isNaN(seconds) ? undefined : seconds,
  };
}

type Findings = Pick<Draft, "workers" | "pools" | "budgets" | "seconds" | "demand"> & {
  readonly drains: boolean;
  readonly courses?: readonly Course[];
  readonly blocking: readonly string[];
  /** Why it is not known whether a worker stays ready. */
  readonly unread: readonly string[];
};

function withoutWorkers(subject: Subject, why: string): Findings {
  const { pools } = subject;
  const reason = `Its workers could not be read. ${why}`;
  const drains = pools.some((pool) => pool.shrinks || pool.action === "rolled" || pool.action === "recreated");
  const grows = pools.some((pool) => pool.action === "rolled" || !pool.shrinks);
  return {
    workers: {},
    pools: pools.map(({ pool }) => ({ pool })),
    drains,
    unread: drains ? [reason] : [],
    budgets: answer([], drains && apiServerOf(subject) !== "stops" ? [reason] : []),
    blocking: [],
    seconds: pools.length > 0 ? undefined : 0,
    demand: joined(grows ? [unknownDemand(reason)] : []),
  };
}

async function examine(subject: Subject, reads: Reads): Promise<Findings> {
  const ref = refOf(subject.tenant);
  const read = await attempt(reads.workers(ref.namespace));
  if ("unread" in read) return withoutWorkers(subject, read.unread);
  const { machines, pools: livePools } = read.value.tenant(ref);
  const courses = subject.pools.map((pool) =>
    courseOf(
      pool,
      livePools.find(({ deployment }) => idOf(deployment) === `${ref.namespace}/${pool.address.name}`),
    ),
  );
  const untouched = livePools.filter(({ deployment }) => !courses.some(({ live }) => live?.deployment === deployment));
  const left = total([...courses.map(({ size }) => size), ...untouched.map(({ workers }) => workers.desired)]);

  // Cluster API drains no worker of a Cluster that is being deleted, and hibernation gives up on a drain that is held.
  const nodes = new Set(apiServerOf(subject) === "stops" ? [] : courses.flatMap(nodesOf));
  const findBlocks = async () =>
    nodes.size > 0 ? blocksOf(await reads.guards(subject.tenant), nodes, left === 0) : [];
  const [blocks, demands] = await Promise.all([
    attempt(findBlocks()),
    Promise.all(courses.map((course) => poolDemand(course, subject, reads))),
  ]);
  const known = "value" in blocks ? blocks.value : [];
  const held = new Set(known.flatMap((block) => heldBy(block, courses)));
  const pools = courses.map((course) => ({
    ...poolImpact(course, held.has(course), medianJoin(machines)),
    ...(subject.action === "deleted" && { drained: 0 }),
  }));
  const times = pools.map(({ seconds }) => seconds);
  const ready = readyIn(machines);
  const lost = subject.action === "deleted" ? ready : total(courses.map((course) => course.ready - course.fewest));
  return {
    workers: { ready, fewest: ready - lost },
    pools,
    courses,
    drains: courses.some(({ drained }) => drained > 0),
    unread: [],
    budgets: budgetAnswer(blocks, courses),
    blocking: [...new Set(known.flatMap(({ budgets }) => budgets))],
    // Pools change side by side.
    seconds: times.every((seconds) => seconds !== undefined) ? Math.max(0, ...times) : undefined,
    demand: joined(demands),
  };
}

export async function draftOf(subject: Subject, reads: Reads): Promise<Draft> {
  const { tenant, ring, paused, window } = subject;
  const found = await examine(subject, reads);
  const { workers, pools, budgets, seconds } = found;
  const apiServer = apiServerOf(subject);
  // Hibernation suspends and resumes the addons, and none runs where no worker is ready.
  const addons = subject.changesAddons === true && !["starts", "stops"].includes(apiServer) && workers.ready !== 0;
  const disturbed = found.drains || addons || apiServer === "restarts" || apiServer === "stops";
  return {
    tenant,
    disturbed,
    workers,
    pools,
    apiServer,
    outage: outageAnswer(subject, workers, found.unread),
    budgets,
    ring,
    paused: paused || undefined,
    window,
    seconds,
    notice: noticeOf(subject, { ...found, apiServer, disturbed, addons }),
    demand: joined([found.demand, workloadDemand(subject)]),
  };
}
