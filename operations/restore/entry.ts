/** Fits the fleet's files to an archive. What the files say wins: the archive only fills in what they lack. */
import { isDeepStrictEqual } from "node:util";
import { formatPath, isError, Report, show } from "../../components/base/checks/problems";
import { dataStoreSchema, tenantId } from "../../components/base/kubernetes/names";
import { type Data, withoutUndefined } from "../../components/base/values/data";
import { minorsAhead } from "../../components/base/values/version";
import { ingressRole } from "../../components/model/addons/values";
import { stampSchema } from "../../components/model/platform/stamp";
import { type Pool, resolvePool, stampFor } from "../../components/model/pool/resolve";
import { differences } from "../adopt/differences";
import { plainEntry } from "../backup/describe";
import type { Header } from "../backup/format";
import { encryptionConfig, named, ownKey } from "../backup/objects";
import { type Draft, Refused } from "../change/draft";
import { some } from "../common/lists";

/** Adds the tenant's entry if the fleet has none. A fleet with no platform also gets the archive's, and its catalog. */
export function addEntry(draft: Draft, { tenant, fleet: { entry, platform, catalog } }: Header): void {
  if (draft.find(tenant)) return;
  if (platform && !draft.find("platform")) {
    draft.add("platform", { platform });
    if (catalog && !draft.find("catalog")) draft.add("catalog", { catalog });
  }
  draft.addTenant(tenant, entry);
}

/**
 * @returns Warnings.
 * @throws Refused if the tenant that the files describe cannot run on the archive's data.
 */
export function compareEntry(draft: Draft, { tenant, running, fleet }: Header): string[] {
  const { controlPlane } = draft.tenant(tenant)!;
  const { version, network } = controlPlane.cluster;
  const id = tenantId(tenant);
  const ahead = minorsAhead(version, running.version);
  const problems = (["pods", "services"] as const)
    .filter((range) => network[range] !== running.network[range])
    .map(
      (range) =>
        `network.${range} of ${id} is ${show(network[range])}, and the archive's objects have addresses in ` +
        `${show(running.network[range])}. Only a tenant with that range can take them.`,
    );
  if (ahead < 0) {
    problems.push(
      `version of ${id} is ${version}, which may not read what ${running.version} stored. Raise it to that minor first.`,
    );
  }
  const { encryption } = running;
  if (encryption && !isDeepStrictEqual(encryption, encryptionConfig(controlPlane))) {
    const remedy = named(ownKey(tenant))(encryption)
      ? "Set encryption.mode to DecryptOnly or Encrypt."
      : "Mount that again, and name its file in --encryption-provider-config.";
    problems.push(
      `The archive's data is encrypted with the keys in ${encryption.kind} ${encryption.name}, which ${id} does not ` +
        `use. ${remedy}`,
    );
  }
  if (problems.length > 0) throw new Refused(problems);

  const edited = differences(fleet.entry, plainEntry(draft.find(tenant)!)).map(formatPath);
  return [
    ahead > 1 && `The data goes from ${running.version} to ${version} in one step, which Kubernetes does not test.`,
    edited.length > 0 &&
      `The fleet's entry differs from the archive's at ${some(edited, 8)}. The restore follows the fleet's entry.`,
  ].filter((warning) => warning !== false);
}

/** The stamp that a pool had, if a new pool would get another. */
function oldStamp(pool: Pool, saved: Data) {
  const stamp = stampSchema.safeParse(saved[`${pool.name}/defaults-${pool.settings.defaultsGeneration}`] ?? null).data;
  const fresh = withoutUndefined(stampFor(pool, new Report()));
  return pool.settings.stamp || isDeepStrictEqual(stamp, fresh) ? undefined : stamp;
}

/**
 * Has the stack take up the secrets that are put back, as after an adoption, and build the pools as it did before.
 * @param saved The tenant's Stashes.
 * @returns Warnings.
 */
export function prepareReturn(draft: Draft, { tenant }: Header, saved: Data): string[] {
  const { controlPlane, pools } = draft.tenant(tenant)!;
  const { tokens } = controlPlane.cluster;
  const generation = (key: "bootstrapGeneration" | "talosGeneration") => (tokens[key] > 1 ? tokens[key] : undefined);
  draft.set(tenant, ["adopted"], {
    // Kamaji's own default cannot be known before the control plane exists, and the keys are written before that.
    dataStoreSchema: controlPlane.dataStoreSchema ?? dataStoreSchema(tenant),
    dataStoreUsername: controlPlane.dataStoreUsername ?? dataStoreSchema(tenant),
    bootstrapGeneration: generation("bootstrapGeneration"),
    talosGeneration: generation("talosGeneration"),
  });

  const warnings: string[] = [];
  for (const pool of pools) {
    const path = ["nodeGroups", pool.name];
    // The inherited templates went with the Cluster.
    if (pool.settings.templateNames) draft.set(tenant, [...path, "templateNames"], null);
    const stamp = oldStamp(pool, saved);
    if (!stamp) continue;
    const report = new Report();
    resolvePool(pool, stamp, report);
    const problem = report.findings.find(isError);
    if (problem)
      warnings.push(`Pool ${pool.name} gets today's defaults, as its stamp does not fit: ${problem.message}`);
    // An empty nodeGroups implies one pool with the ingress role. Once it is written out, it must state that role.
    else draft.set(tenant, path, { ...(draft.written(tenant, path) === undefined && { roles: [ingressRole] }), stamp });
  }
  return warnings;
}
