/**
 * A tenant's facts are a Stash of the settings that may not change freely. Everything in the tenant depends on it, so its
 * hooks run before anything is created or changed, and after everything else is deleted.
 */
import * as pulumi from "@pulumi/pulumi";
import type { ClusterRef } from "../base/kubernetes/manifest";
import { tenantId } from "../base/kubernetes/names";
import { readEncryption } from "../live/encryption";
import { readControlPlane, readHosts } from "../live/endpoint";
import { ifReadable, unreadable } from "../live/errors";
import { activeReleaseProblem } from "../live/helm";
import { adoptRemedy } from "../live/identity";
import type { Cluster } from "../model/cluster/cluster";
import { isHibernated } from "../model/cluster/hibernation";
import type { ControlPlane } from "../model/control-plane/resolve";
import { substrateOf } from "../model/substrate";
import {
  changeProblems,
  type LiveHosts,
  strayHostWarning,
  type TenantFacts,
  tenantFacts,
} from "../model/tenant/change-rules";
import { enforce, needNamespace } from "../runtime/checks";
import { providerOf } from "../runtime/connection";
import { isLeftover } from "../runtime/intent";
import { refuseAndPreviewOn } from "../runtime/refuse-change";
import type { Scope } from "../runtime/scope";
import { declaredOn, warnOfTwin } from "./declared";
import type { HazardWatch } from "./hazards";
import { followHibernation, wakeTakenOver } from "./hibernation";
import { awaitedKeysProblem } from "./neighbour-keys";
import { checkUnhookedPools } from "./pool-protection";
import { enableTeardown } from "./teardown";
import { appliedDataStore } from "./data-store-hook";

/** The version that the control plane reports, or undefined if it has never run. */
async function runningVersion(scope: Scope, tenant: ClusterRef) {
  const plane = await readControlPlane(scope.live, tenant);
  // One that was created hibernated reports none, but may hold restored data.
  return (isHibernated(plane) ? plane?.spec?.version : plane?.status?.version) || undefined;
}

async function liveHosts(scope: Scope, cluster: Cluster, before: TenantFacts): Promise<LiveHosts | undefined> {
  if (!substrateOf(cluster).pinsEndpoint) return undefined;
  const read = readHosts(scope.live, cluster);
  // Where state has no host, an update that went on would record the new one unchecked.
  const found = before.host === undefined && !pulumi.runtime.isDryRun() ? await read : await ifReadable(read);
  return found === unreadable ? undefined : found;
}

/** An update that gives a tenant a key, or starts to use it, does not go on unchecked. */
async function liveEncryption(scope: Scope, { cluster, encryption }: ControlPlane) {
  const read = readEncryption(scope.live, cluster);
  const found = encryption && !pulumi.runtime.isDryRun() ? await read : await ifReadable(read);
  return found === unreadable ? undefined : found;
}

/** @param assumed The version to count from if the cluster cannot be read. */
async function checkChange(scope: Scope, controlPlane: ControlPlane, before: TenantFacts, assumed?: string) {
  const after = tenantFacts(controlPlane);
  const [running, hosts, dataStore, encryption] = await Promise.all([
    ifReadable(runningVersion(scope, before)),
    liveHosts(scope, controlPlane.cluster, before),
    appliedDataStore(scope, controlPlane, before),
    liveEncryption(scope, controlPlane),
  ]);
  const stray = hosts && strayHostWarning(after, hosts);
  if (stray) scope.warn(`Tenant ${tenantId(before)}: ${stray}`);
  const problems = changeProblems(
    before,
    after,
    running === unreadable ? assumed : running,
    hosts,
    dataStore,
    encryption,
  );
  if (problems.length === 0) return;
  const reason = `Tenant ${tenantId(before)} cannot be changed this way:\n${problems.join("\n")}`;
  await refuseAndPreviewOn(reason, scope.component);
}

async function strangerProblem(scope: Scope, { cluster }: ControlPlane): Promise<string | undefined> {
  const found = await scope.live.get(cluster.platform.clusterApi.kinds.Cluster, cluster);
  if (!found || isLeftover(found)) return undefined;
  return `Cluster ${tenantId(cluster)} exists, but this stack does not know it, so it is left alone. ${adoptRemedy}`;
}

interface FactsOptions {
  readonly opts: pulumi.ResourceOptions;
  readonly after?: Promise<void>;
  readonly seeded: boolean;
  readonly watch: HazardWatch;
}

export function recordFacts(
  scope: Scope,
  controlPlane: ControlPlane,
  { opts, after, seeded, watch }: FactsOptions,
): pulumi.Stash {
  const { cluster, settings } = controlPlane;
  const facts = tenantFacts(controlPlane);
  const namespace = needNamespace(scope, cluster.platform, cluster.namespace, opts);
  const { tenants } = declaredOn(scope.site);
  if (tenants.has(tenantId(cluster))) warnOfTwin(scope, cluster, `Tenant ${tenantId(cluster)}`);
  tenants.set(tenantId(cluster), cluster);
  let isNew = false;
  const admit = scope.hook("admit", async () => {
    isNew = true;
    await watch.admit(scope);
    await namespace.check();
    await enforce(awaitedKeysProblem(scope, cluster));
    // `adopt` previews before it suspends the release.
    if (settings.adopted && !pulumi.runtime.isDryRun()) await enforce(activeReleaseProblem(scope.live, cluster));
    // State has no past for a tenant that is taken over, but its control plane has a version.
    if (settings.adopted || seeded) await checkChange(scope, controlPlane, facts);
    else await enforce(strangerProblem(scope, controlPlane));
    if (settings.adopted) await wakeTakenOver(scope, cluster);
  });
  const change = scope.hook("change-rules", async ({ oldInputs }) => {
    const before = oldInputs!.input as TenantFacts;
    await checkChange(scope, controlPlane, before, before.version);
    await followHibernation(scope, cluster, before);
  });
  const stash = scope.record("facts", after ? after.then(() => facts) : facts, {
    dependsOn: namespace.created,
    // It tells only how the tenant began, and is no reason to update the facts of an older one.
    ignoreChanges: ["input.mapsUid"],
    hooks: {
      beforeCreate: [admit],
      beforeUpdate: [change],
      beforeDelete: [enableTeardown(providerOf(scope.component))],
    },
  });
  checkUnhookedPools(scope, cluster, stash, () => isNew);
  return stash;
}
