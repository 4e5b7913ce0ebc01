import type { Manifest } from "../../base/kubernetes/manifest";
import { addonObjects } from "../addons";
import { atRest } from "../cluster/hibernation";
import { auditManifests } from "../control-plane/audit";
import { keySecret } from "../control-plane/encryption";
import { accessPayload, resourceSet, tokenPayload } from "../control-plane/inside-tenant";
import { clusterManifest, kamajiManifest, surroundingManifests } from "../control-plane/manifests";
import { issuerManifests, loginKubeconfig } from "../control-plane/oidc/manifests";
import type { ControlPlane } from "../control-plane/resolve";
import { type JoinInputs, joinPlaceholders } from "../identity/join";
import { pkiManifests } from "../identity/pki";
import { secretsManifest, tokenPlaceholders, type Tokens } from "../identity/tokens";
import { machineDeployment, watchers } from "../pool/deployment";
import { machineConfigText } from "../pool/machine-config";
import type { Pool } from "../pool/resolve";
import { configTemplate, machineTemplate, templateNames } from "../pool/templates";
import { substrateOf } from "../substrate";
import { autoscaler } from "./autoscaler";
import type { Tenant } from "./resolve";

/** The controllers and addons. Nothing that a worker needs waits for any of them. */
export function serviceManifests({ pools, addons }: Tenant): Manifest[] {
  const { cluster, images } = addons;
  const services = [
    ...autoscaler(cluster, images),
    ...substrateOf(cluster).controllers(cluster, images),
    ...addonObjects(addons),
    ...cluster.platform.profile.dashboardAccess(
      cluster,
      pools.map(({ name }) => name),
    ),
  ];
  return cluster.hibernated ? services.map(atRest) : services;
}

export function poolManifests(pool: Pool, tokens = tokenPlaceholders, join = joinPlaceholders): Manifest[] {
  const names = templateNames(pool);
  return [
    machineTemplate(pool, names),
    configTemplate(pool, names, machineConfigText(pool, tokens, join)),
    machineDeployment(pool, names),
    ...watchers(pool),
  ];
}

/** The Secret of the tenant's tokens, and then its certificates and its control plane. */
export function controlPlaneManifests(
  controlPlane: ControlPlane,
  tokens: Tokens = tokenPlaceholders,
  join: JoinInputs = joinPlaceholders,
): Manifest[] {
  const { cluster, settings, host } = controlPlane;
  const { profile } = cluster.platform;
  const { selfSigner, ca, issuer, signer } = pkiManifests(cluster, profile);
  const earlierTokens = Array.from(
    { length: cluster.tokens.bootstrapGeneration - 1 },
    (_, i) => `<secret:bootstrapTokenId-${i + 1}>.<secret:bootstrapTokenSecret-${i + 1}>`,
  );
  return [
    secretsManifest(cluster, profile, tokens),
    ...[selfSigner, ca, issuer, signer],
    ...(controlPlane.encryption ? [keySecret(cluster)] : []),
    clusterManifest(controlPlane),
    substrateOf(cluster).infrastructureCluster(cluster),
    ...issuerManifests(cluster, settings.oidc),
    ...auditManifests(cluster, controlPlane.audit),
    kamajiManifest(controlPlane),
    ...surroundingManifests(controlPlane),
    tokenPayload(controlPlane, [...earlierTokens, tokens.bootstrapToken]),
    accessPayload(controlPlane),
    resourceSet(controlPlane),
    ...(settings.oidc.mode === "System" && host ? [loginKubeconfig(cluster, host, join.kubernetesCa)] : []),
  ];
}

/** Every object that a first `up` creates for the tenant. */
export function tenantManifests(
  tenant: Tenant,
  tokens: Tokens = tokenPlaceholders,
  join: JoinInputs = joinPlaceholders,
): Manifest[] {
  return [
    ...controlPlaneManifests(tenant.controlPlane, tokens, join),
    ...tenant.pools.flatMap((pool) => poolManifests(pool, tokens, join)),
    ...serviceManifests(tenant),
  ];
}
