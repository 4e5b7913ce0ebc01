/**
 * What must exist inside the tenant. A ClusterResourceSet carries it there, so the machine that runs Pulumi needs no
 * route to the tenant. Such a set never deletes, so access is revoked by sending different content.
 */
import type { Secret } from "kubernetes-types/core/v1";
import { kinds } from "../../base/kubernetes/kinds";
import { type Manifest, manifest, toYaml } from "../../base/kubernetes/manifest";
import { secretNames, tenantLabels, tenantSelector } from "../../base/kubernetes/names";
import { allow, grant, group, readVerbs } from "../../base/kubernetes/rbac";
import { splitBootstrapToken } from "../identity/tokens";
import { emptiedBindings, userBindings } from "./oidc/manifests";
import type { ControlPlane } from "./resolve";

const payloadKey = "objects.yaml";

function bootstrapTokenSecret(token: string, revoked: boolean): Manifest {
  const { id, secret } = splitBootstrapToken(token);
  return manifest(
    kinds.Secret,
    { name: `bootstrap-token-${id}`, namespace: "kube-system" },
    {
      type: "bootstrap.kubernetes.io/token",
      stringData: {
        description: "Lets Talos workers join. Managed by talos-fleet.",
        "token-id": id,
        "token-secret": secret,
        "usage-bootstrap-authentication": String(!revoked),
        "usage-bootstrap-signing": String(!revoked),
        // Kamaji lets this group post certificate requests and has them approved.
        "auth-extra-groups": "system:bootstrappers:kubeadm:default-node-token",
        // A token in use never expires, since the autoscaler may add a worker at any time.
        ...(revoked && { expiration: "1970-01-01T00:00:00Z" }),
      },
    },
  );
}

/** Talos lists the API's endpoints with no field selector, which a rule limited by name would refuse. */
const endpointDiscovery = grant(
  { name: "talos:node-apiserver-endpoint-discovery", namespace: "default" },
  [allow("", ["endpoints"], readVerbs), allow("discovery.k8s.io", ["endpointslices"], readVerbs)],
  [group("system:nodes")],
);

const metadata = ({ cluster }: ControlPlane, name: string) => ({
  name,
  namespace: cluster.namespace,
  labels: tenantLabels(cluster),
});

const accessName = ({ cluster }: ControlPlane) => `${cluster.name}-tenant-access`;

/** @param bootstrapTokens One for each generation, from the first. */
export function tokenPayload(controlPlane: ControlPlane, bootstrapTokens: readonly string[]): Manifest<Secret> {
  const { cluster } = controlPlane;
  const oldestValid = cluster.tokens.oldestValidBootstrapGeneration;
  const valid = new Set(bootstrapTokens.slice(oldestValid - 1));
  const secrets = [...new Set(bootstrapTokens)].map((token) => bootstrapTokenSecret(token, !valid.has(token)));
  return manifest(kinds.Secret, metadata(controlPlane, secretNames(cluster).bootstrapTokens), {
    type: "addons.cluster.x-k8s.io/resource-set",
    stringData: { [payloadKey]: toYaml(...secrets) },
  });
}

/** Kept apart from the tokens, so that a preview shows who gains or loses access. */
export function accessPayload(controlPlane: ControlPlane): Manifest {
  const { oidc, adopted } = controlPlane.settings;
  const bindings = [...userBindings(oidc), ...emptiedBindings(controlPlane.cluster, adopted?.oidcUsers ?? [])];
  return manifest(kinds.ConfigMap, metadata(controlPlane, accessName(controlPlane)), {
    data: { [payloadKey]: toYaml(...endpointDiscovery, ...bindings) },
  });
}

export function resourceSet(controlPlane: ControlPlane): Manifest {
  const { cluster } = controlPlane;
  const kind = cluster.platform.clusterApi.kinds.ClusterResourceSet;
  return manifest(kind, metadata(controlPlane, `${cluster.name}-bootstrap`), {
    spec: {
      strategy: "Reconcile",
      clusterSelector: { matchLabels: tenantSelector(cluster) },
      resources: [
        { kind: "Secret", name: secretNames(cluster).bootstrapTokens },
        { kind: "ConfigMap", name: accessName(controlPlane) },
      ],
    },
  });
}
