/** How every report words the parts of a statement. Of users' text, only a time zone's name is in any of these. */
import { localTime } from "../../components/model/maintenance/calendar";
import { counted } from "../common/outcome";
import type { NextWindow, ReadyWorkers, TenantImpact } from "./model";

/** An estimate, so it is rounded up to minutes, and past two hours to hours. */
export function spanText(seconds: number): string {
  const minutes = Math.max(1, Math.ceil(seconds / 60));
  return minutes > 120 ? counted(Math.ceil(minutes / 60), "hour") : counted(minutes, "minute");
}

/** A tenant that is new or wakes has no worker, and that is no fault. */
const isStarting = ({ apiServer, workers }: TenantImpact) => apiServer === "starts" && workers.ready === 0;

export function durationText(tenant: TenantImpact): string {
  const { seconds } = tenant;
  if (seconds === undefined) return isStarting(tenant) ? "no estimate before a worker has joined" : "duration unknown";
  return seconds === 0 ? "no worker has to join" : `about ${spanText(seconds)}`;
}

export function workersText({ ready, fewest }: ReadyWorkers): string {
  if (ready === undefined || fewest === undefined) return "ready workers unknown";
  if (ready === 0) return "no worker is ready now";
  return `${fewest < ready ? "as few as " : ""}${fewest} of ${counted(ready, "worker")} ready`;
}

export const tenantWorkersText = (tenant: TenantImpact): string =>
  isStarting(tenant) ? "not running yet" : workersText(tenant.workers);

export const apiServerText = ({ apiServer }: Pick<TenantImpact, "apiServer">): string => `API server ${apiServer}`;

export const timeText = (time: string, timeZone?: string): string => localTime(Date.parse(time), timeZone);

export function windowText({ state, opens, closes, timeZone }: NextWindow): string {
  if (state === "later" && opens) return `next window ${timeText(opens, timeZone)}`;
  if (state === "open") return `window open${closes ? ` until ${timeText(closes, timeZone)}` : ""}`;
  return state === "any" ? "any time" : "window unknown";
}
