/** OIDC mode `System`: one client for each cluster, in the realm that all of Cozystack shares. */
import type { RealmReference } from "../../../base/kubernetes/groups/keycloak";
import { kinds } from "../../../base/kubernetes/kinds";
import { type ClusterRef, type Manifest, manifest } from "../../../base/kubernetes/manifest";
import { tenantLabels } from "../../../base/kubernetes/names";
import type { Cluster } from "../../cluster/cluster";
import type { AuthenticationConfiguration, LoginKubeconfig } from "./files";

/** Also the audience, which keeps one cluster's token out of another. */
export const clientId = ({ namespace, name }: ClusterRef): string => `${namespace}-${name}`;

const issuerUrl = (cluster: Cluster) => `https://keycloak.${cluster.platform.oidc?.rootHost}/realms/cozy`;

export function keycloakAuthentication(cluster: Cluster, mapsUid: boolean): AuthenticationConfiguration {
  const groups = ["view", "use", "admin", "super-admin"].map((level) => `${cluster.namespace}-${level}`);
  return {
    apiVersion: "apiserver.config.k8s.io/v1beta1",
    kind: "AuthenticationConfiguration",
    jwt: [
      {
        issuer: { url: issuerUrl(cluster), audiences: [clientId(cluster)] },
        claimMappings: {
          username: { claim: "email", prefix: "" },
          groups: { claim: "groups", prefix: "" },
          ...(mapsUid && { uid: { claim: "sub" } }),
        },
        claimValidationRules: [
          {
            // Without has() a missing claim gives 500 and not 401, and without dyn() the API server cannot start.
            expression: `has(claims.groups) && dyn(claims.groups).exists(group, group in ${JSON.stringify(groups)})`,
            message: `The user is in no group of ${cluster.namespace}.`,
          },
        ],
      },
    ],
  };
}

export function keycloakObjects(cluster: Cluster): Manifest[] {
  const id = clientId(cluster);
  const scope = `${id}-audience`;
  const realmRef: RealmReference = { kind: "ClusterKeycloakRealm", name: "keycloakrealm-cozy" };
  const metadata = (name: string) => ({ name, namespace: cluster.namespace, labels: tenantLabels(cluster) });
  const audienceMapper = {
    name: "audience",
    protocol: "openid-connect",
    protocolMapper: "oidc-audience-mapper",
    config: {
      "included.client.audience": id,
      "id.token.claim": "true",
      "access.token.claim": "true",
      "introspection.token.claim": "true",
      "lightweight.claim": "false",
    },
  };
  return [
    manifest(kinds.KeycloakClientScope, metadata(scope), {
      spec: {
        realmRef,
        name: scope,
        description: `Marks a token as meant for the cluster ${cluster.name} in ${cluster.namespace}.`,
        protocol: "openid-connect",
        default: false,
        attributes: { "include.in.token.scope": "true" },
        protocolMappers: [audienceMapper],
      },
    }),
    manifest(kinds.KeycloakClient, metadata(id), {
      spec: {
        realmRef,
        name: id,
        clientId: id,
        public: true,
        directAccess: false,
        advancedProtocolMappers: true,
        attributes: { "pkce.code.challenge.method": "S256", "post.logout.redirect.uris": "+" },
        defaultClientScopes: ["groups", scope],
        // The ports on which `kubectl oidc-login` listens.
        redirectUris: ["http://localhost:8000", "http://localhost:18000"],
      },
    }),
  ];
}

export function keycloakKubeconfig(cluster: Cluster, host: string, kubernetesCa: string): LoginKubeconfig {
  const name = clientId(cluster);
  const args = [
    "oidc-login",
    "get-token",
    `--oidc-issuer-url=${issuerUrl(cluster)}`,
    `--oidc-client-id=${name}`,
    "--oidc-extra-scope=email",
    "--oidc-extra-scope=groups",
    "--oidc-pkce-method=S256",
  ];
  return {
    apiVersion: "v1",
    kind: "Config",
    "current-context": name,
    contexts: [{ name, context: { cluster: name, user: name } }],
    clusters: [{ name, cluster: { server: `https://${host}:443`, "certificate-authority-data": kubernetesCa } }],
    users: [{ name, user: { exec: { apiVersion: "client.authentication.k8s.io/v1beta1", command: "kubectl", args } } }],
  };
}
