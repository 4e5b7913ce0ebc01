import { counted } from "../../operations/common/outcome";
import type { RotationReport } from "../../operations/rotate/rotate";
import { bullets } from "../change/command";
import { printable } from "../text";

export function describeRotation(report: RotationReport): string {
  const { tenant, token, generation, resumed, restarts, rolls, steps, warnings, outsideWindow } = report;
  const rolled = rolls.map(({ pool, workers }) => `pool ${pool}, which has ${counted(workers.length, "worker")}`);
  return [
    `${resumed ? "Finishing the rotation of" : "Rotating"} the ${token} of ${tenant} to generation ${generation}.`,
    ...bullets("Restarts:", restarts.length > 0 ? restarts : ["nothing"]),
    ...bullets("Rolls:", rolled.length > 0 ? rolled : ["nothing"]),
    ...bullets("Steps:", steps),
    ...bullets("Warnings:", warnings),
    ...(outsideWindow ? [printable(outsideWindow)] : []),
  ].join("\n");
}
