/** The resource that everything in a tenant depends on: the first to be created or changed, and the last to go. */
import * as pulumi from "@pulumi/pulumi";
import type { ControlPlane } from "../model/control-plane/resolve";
import { activeReleaseProblem } from "../live/helm";
import { adoptRemedy } from "../live/identity";
import { ifReadable, unreadable } from "../live/errors";
import { kamajiApis } from "../model/platform/cluster-api";
import { changeProblems, type TenantFacts, tenantFacts } from "../model/tenant/change-rules";
import { tearDown } from "../live/teardown";
import { digText } from "../base/values/data";
import type { ClusterRef } from "../base/kubernetes/manifest";
import { tenantId } from "../base/kubernetes/names";
import { enforce, needNamespace } from "../runtime/checks";
import { providerOf, type Site, siteOf } from "../runtime/connection";
import { refuseAndPreviewOn } from "../runtime/refuse-change";
import type { Scope } from "../runtime/scope";

const teardownHooks = new Map<Site, pulumi.ResourceHook>();

/**
 * Lets this program delete tenants that it no longer declares. `TenantCluster` and `TenantControlPlane` call it, so a
 * program needs it only to delete the last tenant of a provider.
 * @param provider The Kubernetes provider that the tenants were created with, if not the default one.
 */
export function enableTeardown(provider?: pulumi.ProviderResource): pulumi.ResourceHook {
  const site = siteOf(provider);
  // State holds this name, so it may never change.
  const hook =
    teardownHooks.get(site) ??
    new pulumi.ResourceHook(`talos-fleet:${site.name}:teardown`, ({ oldInputs }) =>
      tearDown(site.live, oldInputs!.input as TenantFacts, (message) => void pulumi.log.warn(message)),
    );
  teardownHooks.set(site, hook);
  return hook;
}

/** The version that the control plane reports, or undefined if it has never run. */
async function runningVersion(scope: Scope, tenant: ClusterRef): Promise<string | undefined> {
  // The edit may name an API version that the cluster does not serve, which looks the same as an absent object.
  for (const { kind } of Object.values(kamajiApis)) {
    const found = await scope.live.get(kind, tenant);
    if (found) return digText(found, "status", "version") || undefined;
  }
  return undefined;
}

async function checkChange(scope: Scope, before: TenantFacts, after: TenantFacts, assumed: string | undefined) {
  const running = await ifReadable(runningVersion(scope, before));
  const problems = changeProblems(before, after, running === unreadable ? assumed : running);
  if (problems.length === 0) return;
  const reason = `Tenant ${tenantId(before)} cannot be changed this way:\n${problems.join("\n")}`;
  await refuseAndPreviewOn(reason, scope.component);
}

async function strangerProblem(scope: Scope, { cluster }: ControlPlane): Promise<string | undefined> {
  if (!(await scope.live.get(cluster.platform.clusterApi.kinds.Cluster, cluster))) return undefined;
  return `Cluster ${tenantId(cluster)} exists, but this stack does not know it, so it is left alone. ${adoptRemedy}`;
}

export function tenantAnchor(
  scope: Scope,
  controlPlane: ControlPlane,
  { opts, after, seeded }: { opts: pulumi.ResourceOptions; after?: Promise<void>; seeded: boolean },
): pulumi.Resource {
  const { cluster, settings } = controlPlane;
  const facts = tenantFacts(controlPlane);
  const namespace = needNamespace(scope, cluster.platform, cluster.namespace, opts);
  const admit = scope.hook("admit", async () => {
    await namespace.check();
    // `adopt` previews before it suspends the release.
    if (settings.adopted && !pulumi.runtime.isDryRun()) await enforce(activeReleaseProblem(scope.live, cluster));
    // State has no past for a tenant that is taken over, but its control plane has a version.
    if (settings.adopted || seeded) await checkChange(scope, facts, facts, undefined);
    else await enforce(strangerProblem(scope, controlPlane));
  });
  const change = scope.hook("change-rules", ({ oldInputs }) => {
    const before = oldInputs!.input as TenantFacts;
    return checkChange(scope, before, facts, before.version);
  });
  return scope.record("facts", after ? after.then(() => facts) : facts, {
    dependsOn: namespace.created,
    hooks: {
      beforeCreate: [admit],
      beforeUpdate: [change],
      beforeDelete: [enableTeardown(providerOf(scope.component))],
    },
  });
}
