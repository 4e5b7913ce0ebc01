import { isError } from "../../components/base/checks/problems";
import { counted } from "../../operations/common/outcome";
import type { DoctorReport } from "../../operations/doctor/doctor";
import { printable, table } from "../text";

export function doctorText({ checks, findings }: DoctorReport, hasFleet: boolean): string {
  const errors = findings.filter(isError).length;
  const lines = [
    ...findings.map(({ severity, subject, message, check }) => `${severity}: ${subject}: ${message} [${check}]`),
    ...checks.flatMap(({ check, reason }) => (reason ? [`unchecked: ${reason} [${check}]`] : [])),
    `${counted(errors, "error")}, ${counted(findings.length - errors, "warning")}.`,
    ...(hasFleet
      ? []
      : ["Name a fleet or a stack to also check its golden images, the rights to clone them, and its networks."]),
  ];
  const rows = checks.map(({ check, result }) => [check, result]);
  return `${table(["CHECK", "RESULT"], rows)}\n\n${lines.map(printable).join("\n")}`;
}
