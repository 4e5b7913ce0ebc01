/**
 * Finds pools whose templates are accepted but whose VMs never start. Such pools have been deployed, so validation only
 * warns of them. They are refused when a new machine template is about to be created.
 */
import { Report } from "../../../base/checks/problems";
import { spreadProblem } from "../../platform/spread";
import type { SubstratePool } from "../inputs";
import { gpuProblem, resolveSizing } from "./sizing";

export function vmProblem({ settings, cluster: { platform } }: SubstratePool): string | undefined {
  const { instanceType } = resolveSizing(settings, platform, new Report());
  const problems = [
    ["gpus", gpuProblem(settings, instanceType, platform)],
    ...platform.topologySpreadConstraints.map((it, i) => [
      `platform.topologySpreadConstraints[${i}]`,
      spreadProblem(it),
    ]),
  ];
  return problems.find(([, problem]) => problem)?.join(": ");
}
