/** What runs under a tenant's name on the management cluster. */
import { kinds } from "../../components/base/kubernetes/kinds";
import type { LiveObject } from "../../components/base/kubernetes/live-object";
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { deploymentName, keys, tenantId } from "../../components/base/kubernetes/names";
import type { LiveCluster } from "../../components/live/cluster";
import { releaseOf } from "../../components/live/helm";
import { readBootstrapTokens, readTokens, type SentToken } from "../../components/live/identity";
import { type Found, templatesOf } from "../../components/live/objects";
import type { Fleet } from "../../components/model/fleet/load";
import type { JoinInputs } from "../../components/model/identity/join";
import type { Tokens } from "../../components/model/identity/tokens";
import type { Platform } from "../../components/model/platform/resolve";
import { substrateWithKind } from "../../components/model/substrate";
import type { InfrastructureMachineTemplate } from "../../components/model/substrate/kinds";
import { readRelease, type Release } from "./release";

export interface RunningPool {
  readonly name: string;
  readonly deployment: Found<"MachineDeployment">;
  readonly version?: string;
  readonly onKubeadm: boolean;
  readonly templateNames: { readonly machine: string; readonly config: string };
  readonly machineTemplate?: LiveObject<InfrastructureMachineTemplate>;
  readonly configTemplate?: Found<"TalosConfigTemplate">;
}

export interface Running extends ClusterRef {
  readonly cluster?: Found<"Cluster">;
  readonly controlPlane?: Found<"KamajiControlPlane">;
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

async function readPool(
  live: LiveCluster,
  tenant: ClusterRef,
  deployment: Found<"MachineDeployment">,
): Promise<RunningPool> {
  const { namespace } = tenant;
  const { machine, config } = templatesOf(deployment);
  const templateNames = { machine: machine?.name ?? "", config: config?.name ?? "" };
  const machineKind = substrateWithKind(machine?.kind)?.machineTemplateKind;
  const onKubeadm = config?.kind === kinds.KubeadmConfigTemplate.kind;
  const prefix = deploymentName(tenant, "");
  const { name } = deployment.metadata;
  return {
    name: name.startsWith(prefix) ? name.slice(prefix.length) : name,
    deployment,
    version: deployment.spec?.template.spec?.version,
    onKubeadm,
    templateNames,
    machineTemplate: machine && machineKind && (await live.get(machineKind, { namespace, name: machine.name })),
    configTemplate:
      config && !onKubeadm ? await live.get(kinds.TalosConfigTemplate, { namespace, name: config.name }) : undefined,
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
