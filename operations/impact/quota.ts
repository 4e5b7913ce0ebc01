/** Whether a namespace's ResourceQuotas admit what its tenants need. */
import type { Found } from "../../components/live/objects";
import { counted } from "../common/outcome";
import { amountsOf, amountText, total } from "./amounts";
import { answer, type Answer, type Demand, fine, type QuotaRoom, type Reading } from "./model";

/** A quota has two names for each of these. */
const synonyms: Readonly<Record<string, string>> = {
  cpu: "requests.cpu",
  memory: "requests.memory",
  "ephemeral-storage": "requests.ephemeral-storage",
  "count/pods": "pods",
  "count/persistentvolumeclaims": "persistentvolumeclaims",
};

/** Whether workers and control planes are in a scope. They have requests, no deadline, and no affinity to other namespaces. */
const scopes: Readonly<Record<string, boolean>> = {
  NotTerminating: true,
  NotBestEffort: true,
  Terminating: false,
  BestEffort: false,
  CrossNamespacePodAffinity: false,
};

/** Nothing for a quota that cannot apply. */
export function quotaRoom({ metadata, spec, status }: Found<"ResourceQuota">): QuotaRoom[] {
  const selected = spec?.scopeSelector?.matchExpressions?.map(({ scopeName }) => scopeName) ?? [];
  const applies = [...(spec?.scopes ?? []), ...selected].map((scope) => scopes[scope]);
  if (applies.includes(false)) return [];
  const room = { name: metadata.name, hard: amountsOf(spec?.hard), used: amountsOf(status?.used) };
  return [applies.includes(undefined) ? { ...room, scoped: true } : room];
}

/** @param all The demands of the namespace's tenants that change together, with this one. */
export function quotaAnswer(
  namespace: string,
  own: Demand,
  all: readonly Demand[],
  quotas: Reading<readonly QuotaRoom[]> | undefined,
): Answer {
  if (Object.keys(own.amounts).length + own.unknown.quota.length === 0) return fine;
  if (!quotas || "unread" in quotas)
    return answer([], [`The quotas of ${namespace} could not be read. ${quotas?.unread ?? ""}`.trim()]);
  if (quotas.value.length === 0) return fine;

  const problems: string[] = [];
  const unknowns = [...own.unknown.quota];
  if (all.some((demand) => demand !== own && demand.unknown.quota.length > 0))
    unknowns.push(`Another tenant of ${namespace} shares the quota, and what it needs is not known in full.`);
  for (const { name, hard, used, scoped } of quotas.value) {
    for (const [resource, limit] of Object.entries(hard)) {
      const needOf = ({ amounts }: Demand) =>
        amounts[synonyms[resource] ?? resource.replace(/^hugepages-/, "requests.$&")] ?? 0;
      if (needOf(own) === 0) continue;
      const needs = all.map(needOf).filter((need) => need > 0);
      const taken = used[resource];
      const text = (value: number) => amountText(resource, value);
      if (total([...needs, taken ?? 0]) <= limit) {
        if (taken === undefined) unknowns.push(`ResourceQuota ${name} has not counted its use of ${resource} yet.`);
        continue;
      }
      const share = needs[1] ? ` for ${counted(needs.length, "tenant")}, ${text(needOf(own))} of it for this one` : "";
      const left = `${text(Math.max(0, limit - (taken ?? 0)))} of ${text(limit)}`;
      const short = `ResourceQuota ${name} has ${left} left of ${resource}, and the peak needs ${text(total(needs))}${share}.`;
      if (scoped) unknowns.push(`${short} Whether its scope covers the new pods is not known.`);
      else problems.push(short);
    }
  }
  return answer(problems, unknowns);
}
