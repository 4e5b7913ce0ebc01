/** Makes a tenant of the fleet describe the one that runs, or says why it does not. */
import { ingressRole } from "../../components/model/addons/values";
import { show } from "../../components/base/checks/problems";
import type { OidcSettings } from "../../components/model/control-plane/oidc/schema";
import { releaseOf } from "../../components/live/helm";
import { tokenNames, tokenProblem } from "../../components/model/identity/tokens";
import type { Stamp } from "../../components/model/pool/schema";
import type { Pool } from "../../components/model/pool/resolve";
import type { Tenant } from "../../components/model/tenant/resolve";
import { digText, unlessEmpty, withoutUndefined } from "../../components/base/values/data";
import { secretNames, tenantId } from "../../components/base/kubernetes/names";
import type { Draft } from "../change/draft";
import type { Notes } from "../../cli/adopt/notes";
import { pinPool } from "./pools";
import type { Identity, Running } from "./running";

function checkFacts({ controlPlane }: Tenant, running: Running, notes: Notes): void {
  const { version, network, tokens } = controlPlane.cluster;
  const range = (name: string) => digText(running.cluster, "spec", "clusterNetwork", name, "cidrBlocks", 0);
  const sent = unlessEmpty(running.sentTokens);
  const facts = [
    ["version", version, digText(running.controlPlane, "spec", "version")],
    ["platform.dataStore", controlPlane.dataStore, digText(running.controlPlane, "spec", "dataStoreName")],
    ["network.pods", network.pods, range("pods")],
    ["network.services", network.services, range("services")],
    ["tokens.bootstrapGeneration", tokens.bootstrapGeneration, sent?.length],
    [
      "tokens.oldestValidBootstrapGeneration",
      tokens.oldestValidBootstrapGeneration,
      sent && sent.findIndex(({ revoked }) => !revoked) + 1,
    ],
  ] as const;
  for (const [field, wanted, live] of facts) {
    if (live === undefined || live === wanted) continue;
    notes.problems.push(`${field} is ${show(wanted)} in the fleet and ${show(live)} on the cluster. Put in what runs.`);
  }
}

function checkTokens(running: Running, notes: Notes): void {
  const secret = `Secret ${running.namespace}/${secretNames(running).talos}`;
  const { tokens } = running;
  if (!tokens && running.pools.some(({ onKubeadm }) => !onKubeadm)) {
    notes.problems.push(
      `${secret} is missing, and new values would lock the workers out. Restore it from their TalosConfigTemplate.`,
    );
  }
  for (const name of tokens ? tokenNames : []) {
    const problem = tokenProblem(name, tokens![name]);
    if (problem) notes.problems.push(`${secret}, key ${name}: ${problem}`);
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
    running.controlPlane ? digText(running.controlPlane, "spec", key) : controlPlane[key];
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
      notes.problems.push(
        `${subject} belongs to the release ${release.name}. Take pool ${pool.name} out of the fleet.`,
      );
    if (!pool)
      notes.notCarried.push(
        `${subject} ${foreign ? `stays with the release ${release.name}` : "is no pool of the tenant, and is left as it is"}.`,
      );
    if (!pool || foreign) continue;
    const pins = unlessEmpty(withoutUndefined(pinPool(pool, live, known.identity, known.stampOf(pool), notes)));
    // Writing out the pool that an empty nodeGroups implies must keep its role.
    const implied = draft.written(running, ["nodeGroups", pool.name]) === undefined ? { roles: [ingressRole] } : {};
    if (pins) draft.set(running, ["nodeGroups", pool.name], { ...implied, ...pins });
  }
  for (const { name } of tenant.pools.filter((pool) => !running.pools.some((live) => live.name === pool.name))) {
    notes.changes.push(`Pool ${name} does not run yet, and is created.`);
  }
}
