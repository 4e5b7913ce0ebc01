import { pluralOf } from "../kube/client";
import type { Manifest } from "../kube/objects";

const UNCHANGED = "object.spec == oldObject.spec";

const RULES = [
  { group: "cdi.kubevirt.io", kind: "DataVolume", allowed: UNCHANGED },
  { group: "bootstrap.cluster.x-k8s.io", kind: "TalosConfigTemplate", allowed: UNCHANGED },
  // The KubeVirt provider admits every dry run, so a preview passes where the update then fails.
  {
    group: "infrastructure.cluster.x-k8s.io",
    kind: "KubevirtMachineTemplate",
    allowed: `request.dryRun || ${UNCHANGED}`,
  },
];

/** Admission policies that refuse what the providers' webhooks refuse. */
export function immutabilityPolicies(): Manifest[] {
  return RULES.flatMap(({ group, kind, allowed }) => {
    const name = `immutable-${kind.toLowerCase()}`;
    const common = { apiVersion: "admissionregistration.k8s.io/v1", metadata: { name } };
    const rule = { apiGroups: [group], apiVersions: ["*"], operations: ["UPDATE"], resources: [pluralOf(kind)] };
    const validation = { expression: allowed, message: `The spec of a ${kind} is immutable` };
    return [
      {
        ...common,
        kind: "ValidatingAdmissionPolicy",
        spec: { matchConstraints: { resourceRules: [rule] }, validations: [validation] },
      },
      { ...common, kind: "ValidatingAdmissionPolicyBinding", spec: { policyName: name, validationActions: ["Deny"] } },
    ];
  });
}
