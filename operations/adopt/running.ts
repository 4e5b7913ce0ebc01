/** What runs under a tenant's name on the management cluster. */
import type { Fleet } from "../../components/model/fleet/load";
import { releaseOf } from "../../components/live/helm";
import type { JoinInputs } from "../../components/model/identity/join";
import { readBootstrapTokens, readTokens, type SentToken } from "../../components/live/identity";
import type { Tokens } from "../../components/model/identity/tokens";
import type { LiveCluster, LiveObject } from "../../components/live/cluster";
import { templatesOf } from "../../components/live/objects";
import type { Platform } from "../../components/model/platform/resolve";
import { digText } from "../../components/base/values/data";
import { kinds } from "../../components/values/kinds";
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { deploymentName, keys, tenantId } from "../../components/base/kubernetes/names";
import { readRelease, type Release } from "./release";

export interface RunningPool {
  readonly name: string;
  readonly deployment: LiveObject;
  readonly version?: string;
  readonly onKubeadm: boolean;
  readonly templateNames: { readonly machine: string; readonly config: string };
  readonly machineTemplate?: LiveObject;
  readonly configTemplate?: LiveObject;
}

export interface Running extends ClusterRef {
  readonly cluster?: LiveObject;
  readonly controlPlane?: LiveObject;
  readonly tokens?: Partial<Tokens>;
  readonly sentTokens: readonly SentToken[];
  readonly pools: readonly RunningPool[];
  readonly release?: Release;
}

/** What a machine config holds besides the values of the fleet. */
export interface Identity {
  readonly tokens: Tokens;
  readonly join: JoinInputs;
}

export const kubeadmTemplate = { apiVersion: "bootstrap.cluster.x-k8s.io/v1beta1", kind: "KubeadmConfigTemplate" };

async function readPool(live: LiveCluster, tenant: ClusterRef, deployment: LiveObject): Promise<RunningPool> {
  const { namespace } = tenant;
  const { machine, config } = templatesOf(deployment);
  const templateNames = { machine: machine?.name ?? "", config: config?.name ?? "" };
  const machineKind = { ...kinds.KubevirtMachineTemplate, kind: machine?.kind ?? "" };
  const onKubeadm = config?.kind === kubeadmTemplate.kind;
  const read = (kind: typeof machineKind, name: string) => (name ? live.get(kind, { namespace, name }) : undefined);
  const prefix = deploymentName(tenant, "");
  const { name } = deployment.metadata;
  return {
    name: name.startsWith(prefix) ? name.slice(prefix.length) : name,
    deployment,
    version: digText(deployment, "spec", "template", "spec", "version"),
    onKubeadm,
    templateNames,
    machineTemplate: await read(machineKind, templateNames.machine),
    configTemplate: onKubeadm ? undefined : await read(kinds.TalosConfigTemplate, templateNames.config),
  };
}

export async function readRunning(live: LiveCluster, platform: Platform, tenant: ClusterRef): Promise<Running> {
  const { Cluster, MachineDeployment } = platform.clusterApi.kinds;
  const [cluster, controlPlane, tokens, sentTokens, deployments] = await Promise.all([
    live.get(Cluster, tenant),
    live.get(platform.kamaji.kind, tenant),
    readTokens(live, tenant),
    readBootstrapTokens(live, tenant),
    live.list(MachineDeployment, tenant.namespace, { [keys.clusterName]: tenant.name }),
  ]);
  // A release that only shares the tenant's name is somebody else's application.
  const release = cluster && !releaseOf(cluster) ? undefined : await readRelease(live, tenant);
  const pools = await Promise.all(deployments.map((deployment) => readPool(live, tenant, deployment)));
  return { ...tenant, cluster, controlPlane, tokens, sentTokens, pools, release };
}

/** The fleet's tenants that run, and that the stack has never applied to the end. */
export async function unknownTenants(live: LiveCluster, fleet: Fleet, stashes: ReadonlyMap<string, unknown>) {
  const found: ClusterRef[] = [];
  for (const { name, namespace, platform } of fleet.tenants.map(({ tenant }) => tenant.controlPlane.cluster)) {
    const tenant = { name, namespace };
    if (stashes.has(`${tenantId(tenant)}/deletion-protection`)) continue;
    if ((await live.get(platform.clusterApi.kinds.Cluster, tenant)) ?? (await readTokens(live, tenant)))
      found.push(tenant);
  }
  return found;
}
