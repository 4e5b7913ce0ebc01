/** What an operator can tell a tenant's customer. It promises nothing that could not be read. */
import { refOf } from "../../components/base/kubernetes/names";
import { some } from "../common/lists";
import { counted } from "../common/outcome";
import { total } from "./amounts";
import type { TenantImpact } from "./model";
import type { Subject } from "./subject";
import { spanText, timeText } from "./words";
import type { Course } from "./workers";

export interface NoticeFacts extends Pick<TenantImpact, "apiServer" | "workers" | "seconds" | "disturbed"> {
  readonly drains: boolean;
  /** Whether an addon that runs is changed or removed. */
  readonly addons: boolean;
  /** Absent if the workers could not be read. */
  readonly courses?: readonly Course[];
  /** The budgets that would block a drain. */
  readonly blocking: readonly string[];
}

function when({ window: { state, opens, closes, timeZone }, paused }: Subject, { disturbed }: NoticeFacts): string {
  if (paused || state === "unknown") return " at a time that we will announce";
  // Only a disturbance waits for the window.
  if (!disturbed) return "";
  if (state === "later" && opens) return ` in the window that opens on ${timeText(opens, timeZone)}`;
  return state === "open" && closes ? ` in the window that is open until ${timeText(closes, timeZone)}` : "";
}

function ofWorkers({ pools }: Subject, { courses, workers: { ready, fewest } }: NoticeFacts): string[] {
  if (!courses) return pools.length > 0 ? ["Some of its worker nodes may be replaced or removed."] : [];
  const replaced = total(courses.map(({ drained, started }) => Math.min(drained, started)));
  const removed = total(courses.map(({ drained }) => drained)) - replaced;
  const added = total(courses.map(({ started }) => started)) - replaced;
  const done = Object.entries({ replace: replaced, remove: removed, add: added })
    .filter(([, count]) => count > 0)
    .map(([verb, count]) => `${verb} ${counted(count, "worker node")}`);
  if (done.length === 0) return [];
  const what = `We will ${new Intl.ListFormat("en").format(done)}.`;
  if (replaced + removed === 0 || !ready) return [what];
  if (!fewest) return [what, "Your workloads will stop while no node is ready."];
  const staying = fewest < ready ? `at least ${fewest} of the ${ready}` : "as many nodes as now";
  return [what, `Pods will move to other nodes, and ${staying} will stay ready.`];
}

const ofApiServer = {
  unchanged: [],
  starts: ["The Kubernetes API will start."],
  restarts: ["The Kubernetes API server will restart, so open connections to it will drop and must be made again."],
  stops: ["The Kubernetes API will be unavailable until the cluster is started again."],
};

export function noticeOf(subject: Subject, facts: NoticeFacts): string {
  const cluster = `Kubernetes cluster ${refOf(subject.tenant).name}`;
  if (subject.action === "created") return `We are creating your ${cluster}.`;
  if (subject.action === "deleted")
    return `We will delete your ${cluster}. Its API and all its workloads will stop for good.`;
  const { seconds, blocking, drains, addons, apiServer } = facts;
  const budgets = `PodDisruptionBudget${blocking[1] ? "s" : ""} ${some(blocking)}`;
  return [
    `We will carry out maintenance on your ${cluster}${when(subject, facts)}.`,
    ...ofWorkers(subject, facts),
    ...ofApiServer[apiServer],
    ...(addons ? ["We will change or remove add-ons that run in it, so their pods may restart or stop."] : []),
    ...(drains || apiServer !== "unchanged" ? [] : ["No node will be drained, and the API server will not restart."]),
    ...(seconds ? [`It should take about ${spanText(seconds)}.`] : []),
    ...(blocking[0]
      ? [`Your ${budgets} would keep us from draining a node. Please allow one disruption beforehand.`]
      : []),
  ].join(" ");
}
