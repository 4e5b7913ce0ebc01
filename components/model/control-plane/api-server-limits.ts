/** Sizes that the API server cannot run with: its own memory, and the Service range. */
import { type Report, show } from "../../base/checks/problems";
import { prefixLength } from "../../base/values/network";
import { amount, GiB } from "../../base/values/quantity";
import { minorOf, minorsAhead } from "../../base/values/version";
import type { Cluster } from "../cluster/cluster";
import { containerResources } from "./resources";
import type { ControlPlaneSettings } from "./schema";

type ApiServer = ControlPlaneSettings["controlPlane"]["apiServer"];

const shortestServicePrefix = 12;

/** The feature gates that lift the limit together, each with the minor from which it is on by default. */
const allocatorGates = { MultiCIDRServiceAllocator: "v1.33", DisableAllocatorDualWrite: "v1.34" };

/** Whether the API server keeps the Service range in a bitmap, whose size is limited. */
export function limitsServiceRange(version: string, args: readonly string[]): boolean {
  const settings = args.filter((arg) => arg.startsWith("--feature-gates=")).flatMap((arg) => arg.split(/^[^=]*=|,/));
  return Object.entries(allocatorGates).some(([gate, since]) => {
    const value = settings.map((setting) => setting.split("=")).findLast(([name]) => name!.trim() === gate)?.[1];
    return value === undefined ? minorsAhead(version, since) < 0 : !/^(1|t|true)$/i.test(value.trim());
  });
}

function checkServiceRange({ network, version }: Cluster, { extraArgs }: ApiServer, report: Report): void {
  if (prefixLength(network.services) >= shortestServicePrefix || !limitsServiceRange(version, extraArgs)) return;
  const lifted = allocatorGates.DisableAllocatorDualWrite;
  const otherwise =
    minorsAhead(version, lifted) < 0 ? `use ${lifted} or later` : "leave the allocator's feature gates on";
  report.hazard(
    "service-range",
    `${show(network.services)} is too large for the API server of ${minorOf(version)}, which then exits. Use a prefix ` +
      `of /${shortestServicePrefix} or longer, or ${otherwise}.`,
    network.services,
  );
}

function checkMemory({ platform }: Cluster, apiServer: ApiServer, report: Report): void {
  const limit = containerResources(apiServer, platform).limits!.memory!;
  if (amount(limit).gt(GiB)) return;
  const [at, given, remedy] = apiServer.resources.memory
    ? [report.at("resources", "memory"), limit, "Give 2Gi or more"]
    : [report.at("resourcesPreset"), `The ${limit} of ${apiServer.resourcesPreset}`, "Use c1.medium, which has 2Gi"];
  at.warn(
    "apiserver-memory",
    `${given} is too little memory for an API server, which is then killed for exceeding it once workers join. ${remedy}.`,
  );
}

/** @param report The tenant's. */
export function checkApiServerLimits(cluster: Cluster, apiServer: ApiServer, report: Report): void {
  checkServiceRange(cluster, apiServer, report.at("network", "services"));
  checkMemory(cluster, apiServer, report.at("controlPlane", "apiServer"));
}
