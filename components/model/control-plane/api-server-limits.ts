/** Sizes that the API server cannot run with: its own memory, and the Service range. */
import { type Report, show } from "../../base/checks/problems";
import { prefixLength } from "../../base/values/network";
import { amount, GiB } from "../../base/values/quantity";
import { minorOf, minorsAhead } from "../../base/values/version";
import type { Cluster } from "../cluster/cluster";
import { emulatedMinor, parseGates, settingOf, valueOf } from "./flags/syntax";
import { containerResources } from "./resources";
import type { ControlPlaneSettings } from "./schema";

type ApiServer = ControlPlaneSettings["controlPlane"]["apiServer"];

const shortestServicePrefix = 12;

/** The feature gates that lift the limit together, each with the minor from which it is on by default. */
const allocatorGates = { MultiCIDRServiceAllocator: "v1.33", DisableAllocatorDualWrite: "v1.34" };

/** Whether the API server keeps the Service range in a bitmap, whose size is limited. */
export function limitsServiceRange(version: string, args: readonly string[]): boolean {
  const gates = parseGates(valueOf(args, "feature-gates"));
  const behavesAs = emulatedMinor(args) ?? version;
  return Object.entries(allocatorGates).some(
    ([gate, since]) => !(settingOf(gates, gate) ?? minorsAhead(behavesAs, since) >= 0),
  );
}

function checkServiceRange({ network, version }: Cluster, { extraArgs }: ApiServer, report: Report): void {
  if (prefixLength(network.services) >= shortestServicePrefix || !limitsServiceRange(version, extraArgs)) return;
  const lifted = allocatorGates.DisableAllocatorDualWrite;
  const behavesAs = emulatedMinor(extraArgs) ?? minorOf(version);
  const otherwise =
    minorsAhead(behavesAs, lifted) < 0 ? `use ${lifted} or later` : "leave the allocator's feature gates on";
  report.hazard(
    "service-range",
    `${show(network.services)} is too large for the API server of ${behavesAs}, which then exits. Use a prefix ` +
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
