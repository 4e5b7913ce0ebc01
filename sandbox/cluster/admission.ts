// What the providers' webhooks and Cozystack's policies refuse, as admission policies of the real API server.
import { pluralOf } from "../kube/client";
import type { Manifest } from "../kube/objects";
import type { Profile } from "../settings";

interface Rule {
  readonly name: string;
  readonly group: string;
  readonly kind: string;
  readonly operations: readonly ("CREATE" | "UPDATE")[];
  /** Each refusal's message, with the expression that must hold. */
  readonly checks: Record<string, string>;
  readonly variables?: Record<string, string>;
  /** A Namespace that the expressions know as `params`. While it is missing, nothing is refused. */
  readonly namespaceAsParams?: string;
}

const CDI = "cdi.kubevirt.io";
const INFRASTRUCTURE = "infrastructure.cluster.x-k8s.io";
const HOST_LABEL = "namespace.cozystack.io/host";

const immutable = (group: string, kind: string, unless = "false"): Rule => ({
  name: `immutable-${kind.toLowerCase()}`,
  group,
  kind,
  operations: ["UPDATE"],
  checks: { [`The spec of a ${kind} is immutable`]: `${unless} || object.spec == oldObject.spec` },
});

const WEBHOOKS: Rule[] = [
  immutable(CDI, "DataVolume"),
  immutable("bootstrap.cluster.x-k8s.io", "TalosConfigTemplate"),
  // The KubeVirt provider admits every dry run, so a preview passes where the update then fails.
  immutable(INFRASTRUCTURE, "KubevirtMachineTemplate", "request.dryRun"),
  {
    name: "valid-datavolume",
    group: CDI,
    kind: "DataVolume",
    operations: ["CREATE"],
    variables: {
      size: "object.spec.?storage.resources.requests.storage.or(object.spec.?pvc.resources.requests.storage)",
    },
    checks: {
      "A DataVolume has either storage or pvc": "has(object.spec.storage) != has(object.spec.pvc)",
      "A DataVolume has exactly one source":
        "(has(object.spec.source) ? size(object.spec.source) : 0) + (has(object.spec.sourceRef) ? 1 : 0) == 1",
      "An import's URL begins with http://, https:// or gs://":
        "object.spec.?source.http.url.orValue('http://').matches('^(?i)(https?|gs)://')",
      "An import needs a size": "variables.size.hasValue() || !object.spec.?source.http.hasValue()",
      "A DataVolume has at least 1Mi": "!quantity(string(variables.size.orValue('1Mi'))).isLessThan(quantity('1Mi'))",
    },
  },
  {
    name: "valid-proxmoxcluster",
    group: INFRASTRUCTURE,
    kind: "ProxmoxCluster",
    operations: ["CREATE"],
    checks: { "A ProxmoxCluster needs addresses": "has(object.spec.ipv4Config) || has(object.spec.ipv6Config)" },
  },
  // The template's schema takes an MTU from 576, so this one stops Cluster API from making the machine.
  {
    name: "valid-proxmoxmachine",
    group: INFRASTRUCTURE,
    kind: "ProxmoxMachine",
    operations: ["CREATE", "UPDATE"],
    variables: { mtu: "object.?spec.network.default.mtu.orValue(1)" },
    checks: {
      "A network needs its default device": "!object.?spec.network.hasValue() || has(object.spec.network.default)",
      "An MTU is 1, or at least 1280": "variables.mtu == 1 || variables.mtu >= 1280",
    },
  },
];

/** Cozystack labels every tenant's namespace, and refuses an Ingress in one without the label. Here that is let through. */
const INGRESS_HOSTS: Rule = {
  name: "ingress-hosts",
  group: "networking.k8s.io",
  kind: "Ingress",
  operations: ["CREATE", "UPDATE"],
  namespaceAsParams: "tenant-root",
  variables: {
    own: `has(namespaceObject.metadata.labels) ? namespaceObject.metadata.labels[?'${HOST_LABEL}'].orValue('') : ''`,
    root: `params.metadata.?labels[?'${HOST_LABEL}'].orValue('')`,
    exempt: "!request.namespace.startsWith('tenant-') || variables.own == '' || variables.root == ''",
    routed: "object.spec.?rules.orValue([]).map(rule, rule.?host.orValue(''))",
    lists: "[variables.routed] + object.spec.?tls.orValue([]).map(entry, entry.?hosts.orValue([]))",
  },
  checks: {
    "A tenant's Ingress names a host in each rule, and has no default backend":
      "variables.exempt || !('' in variables.routed || has(object.spec.defaultBackend))",
    [`A wildcard, or a host under the root host, must lie within the namespace's label ${HOST_LABEL}`]: `
      variables.exempt || !variables.lists.exists(hosts, hosts.exists(host,
        !('.' + host).endsWith('.' + variables.own) &&
        (host.startsWith('*') || ('.' + host).endsWith('.' + variables.root))))`,
  },
};

export function admissionPolicies(profile: Profile): Manifest[] {
  return [...WEBHOOKS, ...(profile === "cozystack" ? [INGRESS_HOSTS] : [])].flatMap((rule) => {
    const { name, group, kind, operations, checks, variables = {}, namespaceAsParams } = rule;
    const common = { apiVersion: "admissionregistration.k8s.io/v1", metadata: { name } };
    const resources = { apiGroups: [group], apiVersions: ["*"], operations, resources: [pluralOf(kind)] };
    const policy = {
      matchConstraints: { resourceRules: [resources] },
      paramKind: namespaceAsParams && { apiVersion: "v1", kind: "Namespace" },
      variables: Object.entries(variables).map(([name, expression]) => ({ name, expression })),
      validations: Object.entries(checks).map(([message, expression]) => ({ message, expression })),
    };
    const paramRef = namespaceAsParams && { name: namespaceAsParams, parameterNotFoundAction: "Allow" };
    return [
      { ...common, kind: "ValidatingAdmissionPolicy", spec: policy },
      {
        ...common,
        kind: "ValidatingAdmissionPolicyBinding",
        spec: { policyName: name, paramRef, validationActions: ["Deny"] },
      },
    ];
  });
}
