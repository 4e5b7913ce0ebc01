/** Makes a tenant of the fleet describe the one that runs, or says why it does not. */
import { show } from "../../components/base/checks/problems";
import { secretNames, tenantId } from "../../components/base/kubernetes/names";
import { unlessEmpty, withoutUndefined } from "../../components/base/values/data";
import { releaseOf } from "../../components/live/helm";
import { ingressRole } from "../../components/model/addons/values";
import { isHibernated } from "../../components/model/cluster/hibernation";
import type { OidcSettings } from "../../components/model/control-plane/oidc/schema";
import { tokenNames, tokenProblem } from "../../components/model/identity/tokens";
import type { Stamp } from "../../components/model/platform/stamp";
import type { Pool } from "../../components/model/pool/resolve";
import type { Tenant } from "../../components/model/tenant/resolve";
import type { Draft } from "../change/draft";
import type { Notes } from "./notes";
import { pinPool } from "./pools";
import type { Identity, Running } from "./running";

function checkFacts({ controlPlane }: Tenant, running: Running, notes: Notes): void {
  const { version, network, tokens, hibernated } = controlPlane.cluster;
  const ranges = running.cluster?.spec?.clusterNetwork;
  const sent = unlessEmpty(running.sentTokens);
  const facts = [
    ["version", version, running.controlPlane?.spec?.version],
    // The update would stop every worker of a tenant that runs, or start those of one that sleeps.
    ["hibernated", hibernated, running.controlPlane && isHibernated(running.controlPlane)],
    ["platform.dataStore", controlPlane.dataStore, running.controlPlane?.spec?.dataStoreName],
    ["network.pods", network.pods, ranges?.pods?.cidrBlocks[0]],
    ["network.services", network.services, ranges?.services?.cidrBlocks[0]],
    ["tokens.bootstrapGeneration", tokens.bootstrapGeneration, sent?.length],
    [
      "tokens.oldestValidBootstrapGeneration",
      tokens.oldestValidBootstrapGeneration,
      sent && sent.findIndex(({ revoked }) => !revoked) + 1,
    ],
  ] as const;
  for (const [field, wanted, live] of facts) {
    if (live === undefined || live === wanted) continue;
    notes.error(
      `${field} is ${show(wanted)} in the fleet and ${show(live)} on the cluster. Write the cluster's value in the fleet.`,
    );
  }
}

function checkTokens(running: Running, notes: Notes): void {
  const secret = `Secret ${running.namespace}/${secretNames(running).talos}`;
  const { tokens } = running;
  if (!tokens && running.pools.some(({ onKubeadm }) => !onKubeadm)) {
    notes.error(
      `${secret} is missing, and new values would lock the workers out. Restore it from their TalosConfigTemplate.`,
    );
  }
  for (const name of tokens ? tokenNames : []) {
    const problem = tokenProblem(name, tokens![name]);
    if (problem) notes.error(`${secret}, key ${name}: ${problem}`);
  }
}

export interface Knowledge {
  readonly identity: Identity;
  readonly oidcUsers: OidcSettings["users"];
  stampOf(pool: Pool): Stamp | undefined;
}

export function pinTenant(draft: Draft, running: Running, known: Knowledge, notes: Notes): void {
  const tenant = draft.tenant(running)!;
  const { controlPlane } = tenant;
  checkFacts(tenant, running, notes);
  checkTokens(running, notes);

  const aboveFirst = (generation: number) => (generation > 1 ? generation : undefined);
  const stored = (key: "dataStoreSchema" | "dataStoreUsername") =>
    running.controlPlane ? running.controlPlane.spec?.[key] : controlPlane[key];
  draft.set(running, ["adopted"], {
    dataStoreSchema: stored("dataStoreSchema"),
    dataStoreUsername: stored("dataStoreUsername"),
    bootstrapGeneration: aboveFirst(controlPlane.cluster.tokens.bootstrapGeneration),
    talosGeneration: aboveFirst(controlPlane.cluster.tokens.talosGeneration),
    oidcUsers: controlPlane.settings.adopted?.oidcUsers.length ? undefined : unlessEmpty(known.oidcUsers),
  });

  for (const live of running.pools) {
    const pool = tenant.pools.find(({ name }) => name === live.name);
    const release = releaseOf(live.deployment);
    const foreign = release && tenantId(release) !== tenantId(running);
    const subject = `MachineDeployment ${live.deployment.metadata.name}`;
    if (pool && foreign)
      notes.error(`${subject} belongs to the release ${release.name}. Take pool ${pool.name} out of the fleet.`);
    if (!pool)
      notes.warning(
        `${subject} ${foreign ? `stays with the release ${release.name}` : "is no pool of the tenant, and is left as it is"}.`,
      );
    if (!pool || foreign) continue;
    const pins = unlessEmpty(withoutUndefined(pinPool(pool, live, known.identity, known.stampOf(pool), notes)));
    // An empty nodeGroups implies one pool with the ingress role. Once it is written out, it must state that role.
    const implied = draft.written(running, ["nodeGroups", pool.name]) === undefined ? { roles: [ingressRole] } : {};
    if (pins) draft.set(running, ["nodeGroups", pool.name], { ...implied, ...pins });
  }
  for (const { name } of tenant.pools.filter((pool) => !running.pools.some((live) => live.name === pool.name))) {
    notes.changes.push(`Pool ${name} does not run yet, and is created.`);
  }
}
