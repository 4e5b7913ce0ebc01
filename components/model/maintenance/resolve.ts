import { type Report, show } from "../../base/checks/problems";
import type { MaintenanceSettings } from "./schema";

/** When a tenant may be disturbed. */
export interface Maintenance {
  readonly timeZone: string;
  /** With none, at any time outside a freeze. */
  readonly windows: NonNullable<MaintenanceSettings["windows"]>;
  readonly freezes: readonly Freeze[];
}

/** Both days are included. A freeze of the platform keeps the platform's zone. */
export interface Freeze {
  readonly from: string;
  readonly to: string;
  readonly timeZone: string;
  readonly reason?: string;
}

/** After midnight. */
export function minutesOf(time: string): number {
  const [hours = 0, minutes = 0] = time.split(":").map(Number);
  return hours * 60 + minutes;
}

export function checkMaintenance({ windows = [], freezes = [] }: MaintenanceSettings = {}, report: Report): void {
  windows.forEach(({ days, start, end }, i) => {
    const refuse = (key: string, message: string) => report.at("windows", i, key).error("maintenance", message);
    if (days?.length === 0) refuse("days", "With no day, it never opens. List some, or leave this out for every day.");
    if (start === "24:00") refuse("start", `"24:00" is the end of a day. Write "00:00", and name the next day.`);
    else if (minutesOf(start) === minutesOf(end))
      refuse("end", `${show(end)} is also its start. For a whole day, write "00:00" to "24:00".`);
  });
  freezes.forEach(({ from, to = from }, i) => {
    if (to < from)
      report.at("freezes", i, "to").error("maintenance", `${show(to)} is before the first day, ${from}. Swap them.`);
  });
}

/** Undefined if the tenant may be disturbed at any time. */
export function resolveMaintenance(
  own: MaintenanceSettings = {},
  platform: MaintenanceSettings = {},
): Maintenance | undefined {
  const timeZone = own.timeZone ?? platform.timeZone ?? "UTC";
  const windows = own.windows ?? platform.windows ?? [];
  const inZone = ({ freezes = [] }: MaintenanceSettings, zone: string) =>
    freezes.map((freeze) => ({ ...freeze, to: freeze.to ?? freeze.from, timeZone: zone }));
  const freezes = [...inZone(platform, platform.timeZone ?? "UTC"), ...inZone(own, timeZone)];
  return windows.length + freezes.length > 0 ? { timeZone, windows, freezes } : undefined;
}
