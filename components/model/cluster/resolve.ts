import { type Report, show } from "../../base/checks/problems";
import { rangeContains, rangesOverlap } from "../../base/values/network";
import { checkPatches } from "../patches/parse";
import { checkMirrors } from "../platform/mirror-checks";
import { checkOutbound } from "../platform/outbound";
import type { Platform } from "../platform/resolve";
import { resolveVersion } from "../platform/versions";
import { checkSubstrate } from "../substrate";
import type { Cluster } from "./cluster";
import type { ClusterSettings, TokenGenerations } from "./schema";

export function checkTokens(tokens: TokenGenerations, report: Report): void {
  const { bootstrapGeneration: current, oldestValidBootstrapGeneration: oldest } = tokens;
  if (oldest <= current) return;
  report
    .at("oldestValidBootstrapGeneration")
    .error(
      "token-generation",
      `${oldest} would revoke the token in use, generation ${current}. Give at most ${current}.`,
    );
}

export function resolveCluster(settings: ClusterSettings, platform: Platform, report: Report): Cluster {
  const { pods, services } = settings.network;
  if (rangesOverlap(pods, services)) {
    report
      .at("network")
      .error("network-overlap", `Pods ${show(pods)} and services ${show(services)} overlap. Move one.`);
  }
  for (const [name, range] of Object.entries(settings.network)) {
    if (!platform.resolver || !rangeContains(range, platform.resolver)) continue;
    report
      .at("network", name)
      .error(
        "network-overlap",
        `${show(range)} holds the resolver ${platform.resolver}, which workers could then not reach. Use a range ` +
          "that the management cluster does not.",
      );
  }
  checkTokens(settings.tokens, report.at("tokens"));
  checkMirrors(settings.talos.registryMirrors, platform.registries, report.at("talos", "registryMirrors"));
  checkPatches(settings.talos.patches, report.at("talos", "patches"));
  checkOutbound(settings, report, platform);
  checkSubstrate(settings, report);
  return {
    ...settings,
    platform,
    version: resolveVersion(settings.version, platform.versions, report.at("version")),
    storageClass: settings.storageClass ?? platform.profile.defaults.storageClass,
  };
}
