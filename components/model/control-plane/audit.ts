/** The API server's audit log. */
import type { Report } from "../../base/checks/problems";
import { kinds } from "../../base/kubernetes/kinds";
import { type Manifest, manifest, toYaml } from "../../base/kubernetes/manifest";
import { tenantLabels } from "../../base/kubernetes/names";
import type { Cluster } from "../cluster/cluster";
import { type AuditPolicy, checkPolicy, policyAt } from "./audit-policy";
import type { Attachment } from "./attachment";
import { valueOf } from "./flags/syntax";
import { reportFor } from "./inherited";
import type { ControlPlaneSettings } from "./schema";

const directory = "/etc/kubernetes/audit-policy";
const policyKey = "policy.yaml";
const configMapName = ({ name }: Cluster) => `${name}-api-audit-policy`;

/** Undefined if nothing is logged. */
export function resolveAudit(settings: ControlPlaneSettings, cluster: Cluster, report: Report) {
  const own = settings.controlPlane.audit;
  const { level, policy } = ((own?.level ?? own?.policy) ? own : cluster.platform.controlPlane?.audit) ?? {};
  const at = reportFor(settings, report, "controlPlane", "audit");
  if (level && policy) at.error("audit-policy", "Both level and policy are set. Set one of them.");
  if (policy) return checkPolicy(policy, reportFor(settings, report, "controlPlane", "audit", "policy"));
  return level && level !== "None" ? policyAt(level) : undefined;
}

/** @param own The user's flags, which may send the log to a place of their own. */
export function auditAttachment(cluster: Cluster, own: readonly string[]): Attachment {
  const hasBackend = ["audit-log-path", "audit-webhook-config-file"].some((name) => valueOf(own, name));
  return {
    key: "controlPlane.audit",
    off: "controlPlane.audit.level: None",
    flags: [`--audit-policy-file=${directory}/${policyKey}`, ...(hasBackend ? [] : ["--audit-log-path=-"])],
    directory,
    volume: { name: "api-audit-policy", configMap: { name: configMapName(cluster) } },
  };
}

export function auditManifests(cluster: Cluster, policy: AuditPolicy | undefined): Manifest[] {
  const metadata = { name: configMapName(cluster), namespace: cluster.namespace, labels: tenantLabels(cluster) };
  return policy ? [manifest(kinds.ConfigMap, metadata, { data: { [policyKey]: toYaml(policy) } })] : [];
}
