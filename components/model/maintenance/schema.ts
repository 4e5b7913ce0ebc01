import { IANAZone } from "luxon";
import * as z from "zod";
import * as field from "../../base/checks/fields";
import { nearest } from "../../base/checks/nearest";
import { show } from "../../base/checks/problems";

const dayNames = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/** From 1 for Monday to 7, or 0 for a text that is neither a day's name nor three or more of its first letters. */
export const weekdayOf = (text: string): number =>
  text.length < 3 ? 0 : dayNames.findIndex((name) => name.startsWith(text.toLowerCase())) + 1;

const day: field.TextRule = (value) =>
  weekdayOf(value) ? undefined : `${show(value)} is not a day of the week. List each by its name, like [sat, sun].`;

const timeOfDay = field.matching(
  /^(([01]?\d|2[0-3]):[0-5]\d|24:00)$/,
  'a time of day. Write hours and minutes of the 24-hour clock, like "02:00" or "22:30"',
);

/** Node also takes abbreviations, for places that few would guess: `BST` is Bangladesh, and `EST` has no summer time. */
const timeZone: field.TextRule = (value) =>
  (value === "UTC" || value.includes("/")) && IANAZone.create(value).isValid
    ? undefined
    : `${show(value)} is not a time zone. Write UTC, or a region and a city such as ${nearestZone(value)}.`;

function nearestZone(value: string): string {
  const zones = Intl.supportedValuesOf("timeZone");
  if (value.includes("/")) return nearest(value, zones)!;
  return zones.find((zone) => zone.toLowerCase().endsWith(`/${value.toLowerCase()}`)) ?? "Europe/Berlin";
}

const windowSchema = z.strictObject({
  days: z
    .array(field.text(day))
    .optional()
    .describe("The days on which it opens, such as `[sat, sun]`. By default every day."),
  start: field.text(timeOfDay).describe("The time of day at which it opens, such as `22:00`."),
  end: field.text(timeOfDay).describe("The time of day at which it closes. One before `start` is on the next day."),
});

const freezeSchema = z.strictObject({
  from: field.text(field.date).describe("Its first day, such as `2026-12-24`."),
  to: field.text(field.date).optional().describe("Its last day. By default the first."),
  reason: field.text(field.oneLine).optional().describe("Shown to whoever it holds back."),
});

export const maintenanceSchema = z.strictObject({
  timeZone: field
    .text(timeZone)
    .optional()
    .describe("The zone of these times and dates, such as `Europe/Berlin`. By default the platform's, or else UTC."),
  windows: z
    .array(windowSchema)
    .max(100)
    .optional()
    .describe("The weekly times at which a disturbance may begin. By default the platform's; `[]` is any time."),
  freezes: z
    .array(freezeSchema)
    .max(1000)
    .optional()
    .describe("Days on which no window opens. The platform's hold for every tenant, beside the tenant's own."),
});

export type MaintenanceSettings = z.output<typeof maintenanceSchema>;
