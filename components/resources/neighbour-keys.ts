/** Keeps a control plane from mounting another tenant's keys. A mount that already runs gets only a warning. */
import type * as pulumi from "@pulumi/pulumi";
import { show } from "../base/checks/problems";
import type { Named } from "../base/kubernetes/kinds";
import { keySecrets, tenantId } from "../base/kubernetes/names";
import { canonicalJson } from "../base/values/canonical";
import { readControlPlane } from "../live/endpoint";
import { ifReadable, unreadable } from "../live/errors";
import { idOf } from "../live/objects";
import type { Cluster } from "../model/cluster/cluster";
import { chosenSecrets, neighbourKeyProblem, possibleKeyOwners } from "../model/control-plane/neighbour-keys";
import type { ControlPlane } from "../model/control-plane/resolve";
import { enforce } from "../runtime/checks";
import type { Scope } from "../runtime/scope";
import { declaredOn } from "./declared";

type Hosted = Partial<Pick<Named<"KamajiControlPlane">, "spec">> | undefined;

const volumesFrom = (hosted: Hosted, secretName: string) =>
  (hosted?.spec?.deployment?.extraVolumes ?? []).filter(({ secret }) => secret?.secretName === secretName);

/** All that decides how much of the Secret the API server sees, and where. */
function exposure(hosted: Hosted, secretName: string): string {
  const volumes = volumesFrom(hosted, secretName);
  const mounts = hosted?.spec?.apiServer?.extraVolumeMounts ?? [];
  return canonicalJson([volumes, mounts.filter((mount) => volumes.some(({ name }) => name === mount.name))]);
}

/** The tenant, of this program or on the cluster, that keeps keys in the Secret. */
async function keyOwner(scope: Scope, cluster: Cluster, secretName: string): Promise<string | undefined> {
  const candidates = possibleKeyOwners(secretName, cluster.name).map((name) => ({ ...cluster, name }));
  const declared = candidates.map(tenantId).find((id) => declaredOn(scope.site).tenants.has(id));
  if (declared) return declared;
  for (const candidate of candidates) {
    if (await scope.live.get(cluster.platform.clusterApi.kinds.Cluster, candidate)) return tenantId(candidate);
  }
  return undefined;
}

const suspectSecrets = ({ cluster, settings }: ControlPlane) =>
  [...new Set(chosenSecrets(settings).map(({ name }) => name))].filter(
    (name) => possibleKeyOwners(name, cluster.name).length > 0,
  );

/** For the creation and the updates of a KamajiControlPlane. There is none unless a Secret's name gives cause. */
export function neighbourKeyHooks(scope: Scope, controlPlane: ControlPlane): pulumi.ResourceHook[] {
  const { cluster } = controlPlane;
  const secrets = suspectSecrets(controlPlane);
  if (secrets.length === 0) return [];
  const problem = async (secret: string, { oldInputs, newInputs }: pulumi.ResourceHookArgs) => {
    if (oldInputs?.spec && exposure(oldInputs, secret) === exposure(newInputs, secret)) return undefined;
    const owner = await keyOwner(scope, cluster, secret);
    if (!owner) return undefined;
    // A tenant that is taken over has no past in state.
    const running = oldInputs?.spec ? undefined : await ifReadable(readControlPlane(scope.live, cluster));
    if (running !== unreadable && volumesFrom(running, secret).length > 0) return undefined;
    return `Tenant ${tenantId(cluster)}: ${neighbourKeyProblem(secret, owner)}`;
  };
  return [
    scope.hook("neighbour-keys", async (args) => {
      for (const secret of secrets) await enforce(problem(secret, args));
    }),
  ];
}

/** The loader has already warned of two tenants that one fleet's stack declares. */
export async function warnOfNeighbourKeys(scope: Scope, controlPlane: ControlPlane): Promise<void> {
  const { cluster } = controlPlane;
  const { inFleet } = declaredOn(scope.site);
  for (const secret of suspectSecrets(controlPlane)) {
    const owner = await ifReadable(keyOwner(scope, cluster, secret));
    if (!owner || owner === unreadable || (inFleet.has(owner) && inFleet.has(tenantId(cluster)))) continue;
    scope.warn(`Tenant ${tenantId(cluster)}: ${neighbourKeyProblem(secret, owner)}`);
  }
}

/** Why a new tenant may not be made: a running control plane would be handed its keys as soon as they exist. */
export async function awaitedKeysProblem(scope: Scope, cluster: Cluster): Promise<string | undefined> {
  const planes = await scope.live.list(cluster.platform.kamaji.kind, cluster.namespace);
  if (planes.some(({ metadata }) => metadata.name === cluster.name)) return undefined;
  for (const plane of planes) {
    const secret = keySecrets(cluster).find((name) => volumesFrom(plane, name).length > 0);
    if (!secret) continue;
    return (
      `Tenant ${tenantId(cluster)} would keep keys in Secret ${show(secret)}, which the control plane ${idOf(plane)} ` +
      "mounts. Give the new tenant another name, or remove that volume and apply that first."
    );
  }
  return undefined;
}
