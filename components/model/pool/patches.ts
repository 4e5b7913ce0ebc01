/** The patches that reach a pool, and what can be wrong with them only there. */
import { formatPath, type Path, Report } from "../../base/checks/problems";
import { serviceNames } from "../../base/kubernetes/names";
import { canonicalJson, shortHash } from "../../base/values/canonical";
import { type Data, dig, isData, withoutUndefined } from "../../base/values/data";
import { groupBy } from "../../base/values/groups";
import { minorsAhead } from "../../base/values/version";
import { checkKubeletGates, type FeatureGates } from "../control-plane/gates";
import { redirections } from "../patches/guards";
import { applyPatch } from "../patches/merge";
import { kubeletConfigPath } from "../patches/node";
import { patchesIn } from "../patches/parse";
import type { Patch } from "../patches/patch";
import { checkProxy } from "../patches/proxy";
import { documentType, mainKind, typeIn } from "../patches/types";
import { outboundOf } from "../platform/outbound";
import { patchedConflicts } from "./kubelet-conflicts";
import { maxPodsProblem } from "./pod-range";
import type { Pool } from "./resolve";

type Level = "platform" | "tenant" | "pool";

/** In the order in which they are applied. A tenant's and a pool's begin with those of the classes. */
export function patchesOf({ cluster, settings }: Pool): { level: Level; patch: Patch }[] {
  const levels = { platform: cluster.platform.talos, tenant: cluster.talos, pool: settings.talos };
  return Object.entries(levels).flatMap(([level, talos]) =>
    patchesIn(talos?.patches).map((patch) => ({ level: level as Level, patch })),
  );
}

/** A key whose value is undefined must not count as one that a patch can delete. */
const asData = (documents: readonly object[]) => withoutUndefined(documents) as Data[];

export function withPatches(documents: readonly object[], pool: Pool): readonly object[] {
  const patches = patchesOf(pool);
  if (patches.length === 0) return documents;
  return patches.reduce((config, { patch }) => applyPatch(config, patch, new Report()), asData(documents));
}

/** The keys of the main document beside which Talos refuses a document of each kind. */
const rivals: Readonly<Record<string, readonly string[]>> = {
  ResolverConfig: ["network.nameservers", "network.searchDomains", "network.disableSearchDomain"],
  TimeSyncConfig: ["time.servers", "time.disabled", "time.bootTimeout"],
  HostnameConfig: ["features.stableHostname"],
  KubeSpanConfig: ["network.kubespan"],
};

/** The two system volumes may be encrypted by their document or by the main one, but not by both. */
function rivalsOf({ kind, name, body }: Patch, result: readonly Data[]): readonly string[] {
  if (kind !== "VolumeConfig") return rivals[kind] ?? [];
  const left = result.find((document) => document.kind === kind && document.name === name);
  const isEncrypted = dig(body, "encryption") && dig(left, "encryption", "provider") === "luks2";
  return isEncrypted ? [`systemDiskEncryption.${name!.toLowerCase()}`] : [];
}

/** Judges the kubelet's config as all patches leave it, and reports the conflicts in which this one has a part. */
function checkKubelet({ body }: Patch, { cluster, version }: Pool, result: readonly Data[], report: Report): void {
  const [own, config] = [dig(body, ...kubeletConfigPath), dig(result[0], ...kubeletConfigPath)];
  if (!isData(own) || !isData(config)) return;
  const at = report.at(...kubeletConfigPath);
  at.at("maxPods").error("max-pods", own.maxPods === config.maxPods ? maxPodsProblem(Number(own.maxPods)) : undefined);
  for (const { paths, message } of patchedConflicts(result[0], version)) {
    const path = paths.find((each) => dig(own, ...each) !== undefined);
    if (path) at.at(...path).error("kubelet-config", message);
  }
  if (isData(own.featureGates) && isData(config.featureGates))
    checkKubeletGates(config.featureGates as FeatureGates, cluster, version, at.at("featureGates"));
}

/** From Talos 1.12 a pool's registries are documents, and Talos reads a host's document in place of its entry here. */
function checkHiddenRegistries({ body }: Patch, result: readonly Data[], report: Report): void {
  for (const { kind, name } of result) {
    const entry = { RegistryMirrorConfig: ["mirrors", name], RegistryTLSConfig: ["config", name, "tls"] }[String(kind)];
    const path = entry && ["machine", "registries", ...entry.map(String)];
    if (!path || !dig(body, ...path)) continue;
    const message = `Talos ignores this, because the config has a ${String(kind)} of the same name. Patch that document instead.`;
    report.at(...path).warn("patch", message);
  }
}

function checkPatch(patch: Patch, pool: Pool, result: readonly Data[], report: Report): void {
  const { version } = pool.machine.flavour;
  const tooNew = patch.needs.find(({ minor }) => minorsAhead(version, minor) < 0);
  if (tooNew) {
    const message = `Talos ${version} would not load this, which came with ${tooNew.minor}. Remove it, or raise talos.version.`;
    report.at(...tooNew.path).error("patch", message);
  }
  for (const path of redirections(patch, serviceNames(pool.cluster))) {
    report.at(...path).error("patch-guarded", "This is the name by which workers find their control plane. Remove it.");
  }
  checkProxy(patch, outboundOf(pool.cluster).proxy !== undefined, result, report);
  checkKubelet(patch, pool, result, report);
  checkHiddenRegistries(patch, result, report);
  const isLink = patch.body && typeIn(documentType(patch)?.type, "addresses");
  if (isLink && !pool.machine.nameservers && !result.some(({ kind }) => kind === "DHCPv4Config")) {
    const message = "With a document for any link, Talos stops asking DHCP for the worker's own address.";
    report.at("kind").warn("patch", `${message} Add a DHCPv4Config for its first link.`);
  }
  const isKept = patch.body && result.some(({ kind }) => kind === patch.kind);
  const rival = isKept && rivalsOf(patch, result).find((key) => dig(result[0], "machine", ...key.split(".")));
  if (!rival) return;
  const message = `Talos refuses a ${patch.kind} beside machine.${rival}. Patch that key instead, or delete it with $patch: delete.`;
  report.at("kind").error("patch", message);
}

/**
 * A finding goes to the patch's own path where the report reaches that, and otherwise to the pool.
 * @param documents The config before any patch.
 * @returns The config after them.
 */
export function checkPatched(documents: readonly object[], pool: Pool, report: Report): Data[] {
  const patches = patchesOf(pool).map((each) => ({
    ...each,
    found: new Report([], ["talos", "patches", ...each.patch.at]),
  }));
  const result = patches.reduce((config, { patch, found }) => applyPatch(config, patch, found), asData(documents));
  const tenant =
    report.path.at(-2) === "nodeGroups" ? new Report(report.findings, report.path.slice(0, -2)) : undefined;
  for (const { level, patch, found } of patches) {
    checkPatch(patch, pool, result, found);
    const place = (path: Path): [Report, string] => {
      if (level === "pool") return [report.at(...path), ""];
      if (level === "tenant" && tenant) return [tenant.at(...path), `In pool ${pool.name}: `];
      return [report, `At the ${level}'s ${formatPath(path)}: `];
    };
    for (const { severity, rule, path, message } of found.findings) {
      const [at, start] = place(path);
      at[severity === "error" ? "error" : "warn"](rule, start + message);
    }
  }
  return result;
}

/** The parts of the config that a patch touches, such as `machine.sysctls`. */
function subjectsOf({ kind, name, body, deletions }: Patch): string[] {
  if (kind !== mainKind) return [name === undefined ? kind : `${kind}/${name}`];
  const merged = Object.entries(body ?? {}).flatMap(([key, value]) =>
    isData(value) ? Object.keys(value).map((inner) => [key, inner]) : [[key]],
  );
  return [...merged, ...deletions.map(({ path }) => path.slice(0, 2))].map(formatPath);
}

/** For the record of what a pool is built from: each level's subjects, and a hash in place of the values. */
export function describePatches(pool: Pool): Record<string, string> {
  const keys = { platform: "platform.talos.patches", tenant: "tenant.talos.patches", pool: "talos.patches" };
  const levels = [...groupBy(patchesOf(pool), ({ level }) => keys[level])].map(([key, group]) => {
    const subjects = [...new Set(group.flatMap(({ patch }) => subjectsOf(patch)))].sort();
    const listed = [...subjects.slice(0, 6), ...(subjects.length > 6 ? ["…"] : [])].join(", ");
    const content = group.map(({ patch: { kind, name, body, deletions } }) => ({
      ...{ kind, name, body },
      deletions: deletions.map((deletion) => canonicalJson(deletion)).sort(),
    }));
    return [key, `${listed} (${shortHash(content)})`] as const;
  });
  return Object.fromEntries(levels);
}
