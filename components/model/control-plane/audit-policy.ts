/** An `audit.k8s.io/v1` Policy, with the rules by which the API server refuses one and exits. */
import * as z from "zod";
import * as field from "../../base/checks/fields";
import { type Report, show } from "../../base/checks/problems";
import { checkShape } from "../../base/checks/shape";
import { auditLevels } from "../platform/control-plane-schema";

const texts = (rule = field.oneLine) => z.array(field.text(rule)).optional();

const url = field.matching(/^(\*|\/[^*]*\*?)$/, "a path to audit. Start it with /, and put * only at its end");

const shared = {
  omitStages: z.array(z.enum(["RequestReceived", "ResponseStarted", "ResponseComplete", "Panic"])).optional(),
  omitManagedFields: z.boolean().optional(),
};

const groupResources = z.strictObject({
  group: field.optionalText(field.objectName),
  resources: texts(),
  resourceNames: texts(),
});

const ruleSchema = z.strictObject({
  level: z.enum(auditLevels),
  users: texts(),
  userGroups: texts(),
  verbs: texts(),
  resources: z.array(groupResources).optional(),
  namespaces: texts(field.orEmpty(field.oneLine)),
  nonResourceURLs: texts(url),
  ...shared,
});

const policySchema = z.strictObject({
  apiVersion: z.enum(["audit.k8s.io/v1"]).default("audit.k8s.io/v1"),
  kind: z.enum(["Policy"]).default("Policy"),
  metadata: z.strictObject({ name: field.optionalText(field.oneLine) }).optional(),
  rules: z.array(ruleSchema).min(1),
  ...shared,
});

export type AuditPolicy = z.output<typeof policySchema>;
type Rule = AuditPolicy["rules"][number];

const hasBodies = (level: Rule["level"]) => level.startsWith("Request");

/** The objects whose bodies may hold a credential. */
const confidential = [
  { group: "", resources: ["secrets", "configmaps", "serviceaccounts/token"] },
  { group: "authentication.k8s.io", resources: ["tokenreviews"] },
];

export function policyAt(level: Rule["level"]): AuditPolicy {
  return {
    apiVersion: "audit.k8s.io/v1",
    kind: "Policy",
    omitStages: ["RequestReceived"],
    omitManagedFields: true,
    rules: [
      { level: "None", nonResourceURLs: ["/healthz*", "/livez*", "/readyz*"] },
      ...(hasBodies(level) ? [{ level: "Metadata" as const, resources: confidential }] : []),
      { level },
    ],
  };
}

function checkRule({ resources = [], namespaces = [], nonResourceURLs = [] }: Rule, report: Report): void {
  if (nonResourceURLs.length > 0 && resources.length + namespaces.length > 0) {
    const message = "The rule also has resources or namespaces, on which the API server exits. Make it two rules.";
    report.at("nonResourceURLs").error("audit-policy", message);
  }
  resources.forEach(({ resources: names, resourceNames }, i) => {
    if (!resourceNames?.length || names?.length) return;
    const message = "These names are of no resource, so the API server exits. Give resources beside them.";
    report.at("resources", i, "resourceNames").error("audit-policy", message);
  });
}

/** The first rule that matches a request decides, so this stops at the first that takes every request for a Secret. */
function warnOfSecrets(rules: readonly Rule[], report: Report): void {
  for (const [i, { level, resources = [], nonResourceURLs = [], ...rule }] of rules.entries()) {
    const entries = resources.filter(
      ({ group, resources: names }) => !group && (!names?.length || names.includes("secrets") || names.includes("*")),
    );
    if (nonResourceURLs.length > 0 || (resources.length > 0 && entries.length === 0)) continue;
    if (hasBodies(level)) {
      const remedy = "Put a rule with level: Metadata for secrets before it";
      return report.at(i, "level").warn("audit-policy", `${show(level)} logs the values of Secrets. ${remedy}.`);
    }
    const narrowing = [rule.users, rule.userGroups, rule.verbs, rule.namespaces, entries[0]?.resourceNames];
    if (!narrowing.some((list) => list?.length)) return;
  }
}

export function checkPolicy(written: unknown, report: Report): AuditPolicy | undefined {
  const policy = checkShape(policySchema, written, report);
  policy?.rules.forEach((rule, i) => checkRule(rule, report.at("rules", i)));
  warnOfSecrets(policy?.rules ?? [], report.at("rules"));
  return policy;
}
