/** When a tenant's maintenance window is next open. Times are milliseconds since 1970. */
import { DateTime } from "luxon";
import { type Freeze, type Maintenance, minutesOf } from "./resolve";
import { weekdayOf } from "./schema";

export interface NextWindow {
  /** Whether the tenant may be disturbed now. */
  readonly open: boolean;
  /** Now, if it is open. */
  readonly start: number;
  /** Absent if it never closes. */
  readonly end?: number;
  /** The first freeze that it has to wait for. */
  readonly freeze?: Freeze;
}

interface Span {
  readonly start: number;
  readonly end: number;
}

/** A day of the calendar, in no zone: adding days to it cannot meet a change of the clocks. */
const dayOf = (date: string) => DateTime.fromISO(date, { zone: "UTC" });

/** A time that the clocks skip is moved on by as much as they skip. Of one that they repeat, the first counts. */
function instant(day: DateTime, minutes: number, zone: string): number {
  const local = day.plus({ minutes }).setZone(zone, { keepLocalTime: true });
  return Math.min(...local.getPossibleOffsets().map((time) => time.toMillis()));
}

const frozenSpan = ({ from, to, timeZone }: Freeze): Span => ({
  start: instant(dayOf(from), 0, timeZone),
  end: instant(dayOf(to).plus({ days: 1 }), 0, timeZone),
});

/** A window that the clocks skip in one week opens in the next. */
const daysAhead = 16;

/** The first stretch of weekly windows that ends after `from`, with those that touch joined. */
function weeklySpan({ windows, timeZone }: Maintenance, from: number): Span {
  if (windows.length === 0) return { start: from, end: Infinity };
  const today = dayOf(DateTime.fromMillis(from, { zone: timeZone }).toISODate()!);
  const weekly = windows
    .map(({ days, start, end }) => ({ days: days?.map(weekdayOf), start: minutesOf(start), end: minutesOf(end) }))
    .sort((a, b) => a.start - b.start);
  let found: Span | undefined;
  for (let ahead = -1; ahead <= daysAhead; ahead++) {
    const day = today.plus({ days: ahead });
    for (const window of weekly.filter(({ days }) => days?.includes(day.weekday) ?? true)) {
      const start = Math.max(from, instant(day, window.start, timeZone));
      const end = instant(window.end < window.start ? day.plus({ days: 1 }) : day, window.end, timeZone);
      if (end <= start) continue;
      if (found && start > found.end) return found;
      found = { start: Math.min(found?.start ?? start, start), end: Math.max(found?.end ?? end, end) };
    }
  }
  // Windows that leave no gap for longer than a week leave none at all.
  return found!.end - found!.start > 8 * 86_400_000 ? { start: found!.start, end: Infinity } : found!;
}

/** The window that is open at `now`, or else the next. */
export function nextWindow(maintenance: Maintenance | undefined, now: number): NextWindow {
  if (!maintenance) return { open: true, start: now };
  // No zone is a day behind UTC, so the others are over.
  const yesterday = DateTime.fromMillis(now, { zone: "UTC" }).minus({ days: 1 }).toISODate()!;
  const frozen = maintenance.freezes
    .filter(({ to }) => to >= yesterday)
    .map((freeze) => ({ freeze, ...frozenSpan(freeze) }));
  let freeze: Freeze | undefined;
  for (let from = now; ;) {
    const { start, end } = weeklySpan(maintenance, from);
    const covering = frozen.find((span) => span.start <= start && start < span.end);
    if (!covering) {
      const closes = Math.min(end, ...frozen.filter((span) => span.start > start).map((span) => span.start));
      return { open: start === now, start, ...(closes < Infinity && { end: closes }), ...(freeze && { freeze }) };
    }
    freeze ??= covering.freeze;
    from = covering.end;
  }
}

/** Such as `Sat 2027-01-09 02:00 Europe/Berlin`. */
export const localTime = (time: number, timeZone = "UTC"): string =>
  `${DateTime.fromMillis(time, { zone: timeZone, locale: "en-US" }).toFormat("ccc yyyy-MM-dd HH:mm")} ${timeZone}`;

/** Such as `Sat 2027-01-09 02:00 Europe/Berlin, after the freeze until 2027-01-03 (year's end)`. */
export function openingText({ start, freeze }: NextWindow, timeZone?: string): string {
  const reason = freeze?.reason ? ` (${freeze.reason})` : "";
  return localTime(start, timeZone) + (freeze ? `, after the freeze until ${freeze.to}${reason}` : "");
}
