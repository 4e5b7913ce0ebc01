/** What a preview would refuse, as far as two fleets tell. The rules themselves are the components'. */
import { canonicalJson } from "../../components/base/values/canonical";
import { goldenEditProblem } from "../../components/model/catalog/change-rules";
import { goldenManifest } from "../../components/model/catalog/manifests";
import { staleFlags } from "../../components/model/control-plane/stale-flags";
import type { Fleet } from "../../components/model/fleet/load";
import { removalProblem } from "../../components/model/pool/removal";
import type { Pool } from "../../components/model/pool/resolve";
import { templateNames } from "../../components/model/pool/templates";
import { vmProblem } from "../../components/model/substrate";
import { changeProblems, type TenantFacts, tenantFacts } from "../../components/model/tenant/change-rules";
import type { Tenant } from "../../components/model/tenant/resolve";
import type { PlanFinding } from "../plan/model";
import { protectedRemedy } from "../plan/problems";
import type { TenantPair } from "./pairs";

export const finding = (severity: PlanFinding["severity"], rule: string, message: string): PlanFinding => ({
  severity,
  source: "preview",
  rule,
  message,
});

export function goldenRefusals(before: Fleet, { catalog, platform }: Fleet): PlanFinding[] {
  if (!catalog?.managed) return [];
  return catalog.goldens.flatMap((golden) => {
    // What a catalog that is not managed says of a golden need not be what the live one has.
    const listed = before.catalog?.managed ? before.catalog.goldens : [];
    const old = listed.find(({ name, namespace }) => name === golden.name && namespace === golden.namespace);
    const volume = old && goldenManifest(old, before.catalog!, before.platform);
    const problem = volume && goldenEditProblem(golden, volume, goldenManifest(golden, catalog, platform));
    return problem ? [finding("error", "golden-edit", problem)] : [];
  });
}

function changeRefusals(id: string, old: Tenant, next: Tenant): PlanFinding[] {
  // State holds them with sorted keys, which is the order of a preview's refusals.
  const before = JSON.parse(canonicalJson(tenantFacts(old.controlPlane))) as TenantFacts;
  const problems = changeProblems(before, tenantFacts(next.controlPlane), before.version);
  const stale = staleFlags(old.controlPlane.flags.apiServer, next.controlPlane.flags.apiServer);
  // Two hooks refuse, each with a message of its own.
  return [problems.join("\n"), stale?.isRefused ? stale.message : ""]
    .filter(Boolean)
    .map((reason) => finding("error", "change-rules", `Tenant ${id} cannot be changed this way:\n${reason}`));
}

/** An error if the pools' bounds leave no doubt, and a warning if it depends on their live sizes. */
function removalRefusals({ id, pools }: TenantPair, old: Tenant, next: Tenant): PlanFinding[] {
  const protectPools = [old, next].some(({ controlPlane }) => controlPlane.cluster.platform.protectPools);
  const sized = (workers: number) => ({ wanted: workers, ready: workers });
  const problemAt = (leaving: Pool, own: "minReplicas" | "maxReplicas", others: typeof own) => {
    const staying = pools.flatMap((pool) =>
      pool.old && pool.next ? [sized(Math.min(pool.old.settings[others], pool.next.settings.maxReplicas))] : [],
    );
    return removalProblem({
      tenant: id,
      pool: leaving.name,
      size: sized(leaving.settings[own]),
      staying,
      protectPools,
    });
  };
  return pools.flatMap(({ old: leaving, next: stays }) => {
    if (stays || !leaving) return [];
    const certain = problemAt(leaving, "minReplicas", "maxReplicas");
    if (certain) return [finding("error", "pool-removal", `Even at its minReplicas: ${certain}`)];
    const possible = problemAt(leaving, "maxReplicas", "minReplicas");
    return possible ? [finding("warning", "pool-removal", `Depending on the pools' live sizes: ${possible}`)] : [];
  });
}

/** KubeVirt would refuse the VMs of a template that is about to be created. */
const templateRefusals = ({ id, pools }: TenantPair): PlanFinding[] =>
  pools.flatMap(({ name, old, next }) => {
    const problem = next && vmProblem(next);
    const isNew = problem && (!old || templateNames(old).machine !== templateNames(next).machine);
    return isNew ? [finding("error", "machine-template", `Pool ${name} of ${id}: ${problem}`)] : [];
  });

export function tenantRefusals(pair: TenantPair): PlanFinding[] {
  const { id, old, next } = pair;
  if (!old) return templateRefusals(pair);
  if (next)
    return [
      ...changeRefusals(id, old.tenant, next.tenant),
      ...templateRefusals(pair),
      ...removalRefusals(pair, old.tenant, next.tenant),
    ];
  const isProtected = old.tenant.controlPlane.settings.deletionProtection;
  return isProtected ? [{ ...finding("error", "deletion-protection", protectedRemedy), subject: id }] : [];
}

/** `move` runs from the edited files, so this is no reason to refuse them. */
export function moveWarnings({ id, old, next }: TenantPair): PlanFinding[] {
  if (!old || !next || old.tenant.shard === next.tenant.shard) return [];
  const message = `Tenant ${id} is assigned to another stack, so a plan is refused until \`talos-fleet move\` has moved it.`;
  return [finding("warning", "move", message)];
}
