/** The resource that everything in a tenant depends on: the first to be created or changed, and the last to go. */
import * as pulumi from "@pulumi/pulumi";
import type { ControlPlane } from "../control-plane/resolve";
import { adoptRemedy } from "../identity/live";
import { ifReadable, unreadable } from "../live/cluster";
import { changeProblems, type TenantFacts, tenantFacts } from "../tenant/change-rules";
import { tearDown } from "../tenant/teardown";
import { digText } from "../values/data";
import { tenantId } from "../values/names";
import { failProgram, Refusal } from "./arguments";
import { enforce, needNamespace } from "./checks";
import { providerOf, type Site, siteOf } from "./connection";
import type { Scope } from "./scope";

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

async function checkChange(scope: Scope, { cluster }: ControlPlane, before: TenantFacts, after: TenantFacts) {
  const found = await ifReadable(scope.live.get(cluster.platform.kamaji.kind, before));
  const running = found === unreadable ? before.version : digText(found, "status", "version") || undefined;
  const problems = changeProblems(before, after, running);
  if (problems.length === 0) return;
  // Failing the hook stops the tenant's updates, but not the deletion of a pool that the same edit removed.
  failProgram(new Refusal(`A change to ${tenantId(before)} was refused, so this run deletes nothing.`));
  throw new Error(`Tenant ${tenantId(before)} cannot be changed this way:\n${problems.join("\n")}`);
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
    if (!settings.adopted && !seeded) await enforce(strangerProblem(scope, controlPlane));
  });
  const change = scope.hook("change-rules", ({ oldInputs }) =>
    checkChange(scope, controlPlane, oldInputs!.input as TenantFacts, facts),
  );
  return scope.record("facts", after ? after.then(() => facts) : facts, {
    dependsOn: namespace.created,
    hooks: {
      beforeCreate: [admit],
      beforeUpdate: [change],
      beforeDelete: [enableTeardown(providerOf(scope.component))],
    },
  });
}
