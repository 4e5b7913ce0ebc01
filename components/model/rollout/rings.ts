import { nearest } from "../../base/checks/nearest";
import { type Report, show } from "../../base/checks/problems";
import { repeats } from "../../base/values/data";
import type { Ring } from "./schema";

export function checkRings(rings: readonly Ring[] = [], report: Report): void {
  for (const i of repeats(rings, ({ name }) => name))
    report.at(i, "name").error("duplicate", `The ring ${show(rings[i]!.name)} is declared twice. Remove one.`);
}

/** Until some are declared, any name makes a ring. */
export function checkRing(ring: string | undefined, rings: readonly Ring[] = [], report: Report): void {
  const names = rings.map(({ name }) => name);
  if (ring === undefined || names.length === 0 || names.includes(ring)) return;
  report.error(
    "ring",
    `${show(ring)} is not in platform.rings. The nearest is ${nearest(ring, names)}. Write that, or declare this one.`,
  );
}
