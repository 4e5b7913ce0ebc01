import type { Secret, Volume, VolumeMount } from "kubernetes-types/core/v1";
import { kinds } from "../../../base/kubernetes/kinds";
import { type Manifest, manifest, toYaml } from "../../../base/kubernetes/manifest";
import { tenantLabels } from "../../../base/kubernetes/names";
import { binding, user } from "../../../base/kubernetes/rbac";
import { sha256 } from "../../../base/values/canonical";
import type { Cluster } from "../../cluster/cluster";
import { oidcDirectory, volumeNames } from "../extras";
import { keycloakAuthentication, keycloakKubeconfig, keycloakObjects } from "./keycloak";
import type { OidcSettings } from "./schema";
import { withUidHeader } from "./uid";

const configKey = "config.yaml";
const ownSecretName = (cluster: Cluster) => `${cluster.name}-oidc-authn-config`;
const usersSecretName = (oidc: OidcSettings) => oidc.mode === "CustomConfig" && oidc.customConfig.secretRef.name;

function secret(cluster: Cluster, name: string, stringData: Record<string, string>): Manifest<Secret> {
  const labels = { ...cluster.platform.profile.identityLabels(cluster), ...tenantLabels(cluster) };
  return manifest(kinds.Secret, { name, namespace: cluster.namespace, labels }, { type: "Opaque", stringData });
}

/** The user's flags in their places, and then those that OIDC needs. */
export function withOidcFlags(own: readonly string[], { version }: Cluster, oidc: OidcSettings): string[] {
  if (oidc.mode === "None") return [...own];
  return withUidHeader([...own, `--authentication-config=${oidcDirectory}/${configKey}`], version);
}

/** What the API server needs to read its authentication config. */
export function authentication(cluster: Cluster, oidc: OidcSettings): { mounts: VolumeMount[]; volumes: Volume[] } {
  if (oidc.mode === "None") return { mounts: [], volumes: [] };
  const secretName = usersSecretName(oidc) || ownSecretName(cluster);
  return {
    mounts: [{ name: volumeNames.oidc, mountPath: oidcDirectory, readOnly: true }],
    volumes: [{ name: volumeNames.oidc, secret: { secretName, items: [{ key: configKey, path: configKey }] } }],
  };
}

/** The objects that must exist before the API server starts. */
export function issuerManifests(cluster: Cluster, oidc: OidcSettings): Manifest[] {
  if (oidc.mode === "None" || usersSecretName(oidc)) return [];
  return [authenticationSecret(cluster, oidc), ...(oidc.mode === "System" ? keycloakObjects(cluster) : [])];
}

/** @param mapsUid What applies in mode `System` if the tenant does not say. */
export function authenticationSecret(cluster: Cluster, oidc: OidcSettings, mapsUid = true): Manifest<Secret> {
  const config =
    oidc.mode === "System" ? toYaml(keycloakAuthentication(cluster, oidc.mapUID ?? mapsUid)) : oidc.customConfig.config;
  // `checkOidc` has refused a custom config with neither text nor a Secret.
  return secret(cluster, ownSecretName(cluster), { [configKey]: config! });
}

/** A kubeconfig for people, which holds no credential. Only the platform's own issuer is known well enough for one. */
export function loginKubeconfig(cluster: Cluster, host: string, kubernetesCa: string): Manifest<Secret> {
  const kubeconfig = toYaml(keycloakKubeconfig(cluster, host, kubernetesCa));
  return secret(cluster, `${cluster.name}-oidc-kubeconfig`, { kubeconfig });
}

const clusterRoles = { admin: "cluster-admin", view: "view" };

/** Two bindings inside the tenant that always exist. Taking a subject out of one is what revokes access. */
export function userBindings(oidc: OidcSettings): Manifest[] {
  const users = oidc.mode === "None" ? [] : oidc.users;
  return Object.entries(clusterRoles).map(([role, clusterRole]) => {
    const emails = users.filter((entry) => entry.role === role).map(({ email }) => email);
    return binding({ name: `talos-fleet:oidc-${role}` }, clusterRole, emails.sort().map(user));
  });
}

/** Cozystack's binding of each user, with nobody in it. The role must be the live one, since it cannot change. */
export function emptiedBindings(cluster: Cluster, users: OidcSettings["users"]): Manifest[] {
  return users.map(({ email, role }) =>
    binding({ name: `cozystack-oidc-${sha256(`${cluster.name}-${email}`).slice(0, 16)}` }, clusterRoles[role], []),
  );
}
