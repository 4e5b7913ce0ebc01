import type * as pulumi from "@pulumi/pulumi";
import { tenantId } from "../base/kubernetes/names";
import { authenticationSecret, issuerManifests } from "../model/control-plane/oidc/manifests";
import type { ControlPlane } from "../model/control-plane/resolve";
import type { TenantFacts } from "../model/tenant/change-rules";
import type { Scope } from "../runtime/scope";

/**
 * Registers what OIDC needs before the API server starts. A new release changes no Secret, so a tenant whose first facts
 * are from 0.1.0 keeps an authentication config with no UID until it asks for one.
 */
export function registerIssuer(scope: Scope, { cluster, settings }: ControlPlane, facts: pulumi.Stash) {
  const { oidc } = settings;
  const config = (first: TenantFacts | undefined) => {
    const isOlder = first !== undefined && !first.mapsUid;
    if (isOlder) {
      scope.warn(
        `Tenant ${tenantId(cluster)}: its OIDC users have no UID, which some aggregated APIs need. Set oidc.mapUID: ` +
          "true, which replaces the Secret of its authentication config and no worker, or false to keep it so.",
      );
    }
    return authenticationSecret(cluster, oidc, !isOlder).stringData;
  };
  const followsState = oidc.mode === "System" && oidc.mapUID === undefined;
  return issuerManifests(cluster, oidc).map((object) =>
    scope.object(object, {
      dependsOn: facts,
      fields: followsState && object.kind === "Secret" ? { stringData: facts.output.apply(config) } : undefined,
    }),
  );
}
