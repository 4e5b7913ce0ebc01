/** Lays a tenant's settings over the platform's defaults for them. */
import type { Path, Report } from "../../base/checks/problems";
import { dig } from "../../base/values/data";
import type { ControlPlaneSettings } from "./schema";

/** Where a finding about a key goes: to the tenant's key, or to the platform's if the value comes from there. */
export const reportFor = (settings: ControlPlaneSettings, report: Report, ...path: Path): Report =>
  dig(settings, ...path) === undefined ? report.at("platform", ...path) : report.at(...path);
