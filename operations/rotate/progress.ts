/** How far a rotation has come, by what the management cluster shows. */
import { kinds, knownKinds } from "../../components/base/kubernetes/kinds";
import { keys, secretNames } from "../../components/base/kubernetes/names";
import { sha256 } from "../../components/base/values/canonical";
import { type LiveCluster, secretValue } from "../../components/live/cluster";
import { readTokens } from "../../components/live/identity";
import { atVersion } from "../../components/live/objects";
import type { LivePool } from "../../components/live/tenant";
import { LiveView } from "../../components/live/view";
import type { Cluster } from "../../components/model/cluster/cluster";
import { counted } from "../common/outcome";
import type { TokenKind } from "./rotation";

const viewOf = (live: LiveCluster, { namespace, platform }: Cluster) =>
  new LiveView(live, {
    namespace,
    kinds: [...Object.values(platform.clusterApi.kinds), kinds.TalosConfig, kinds.TalosConfigTemplate],
  });

const ownedBy = ({ name }: Cluster) => ({ labelSelector: `${keys.clusterName}=${name}` });

const workerReads = (cluster: Cluster) => ({ MachineDeployment: ownedBy(cluster), Machine: ownedBy(cluster) });

/** Every pool of the cluster, whoever made it. */
export async function readWorkers(live: LiveCluster, cluster: Cluster): Promise<LivePool[]> {
  return (await viewOf(live, cluster).load(workerReads(cluster))).pools;
}

/** What has yet to move to the token in the tenant's Secret. It goes by the configs themselves, not by their names. */
export async function stragglers(live: LiveCluster, cluster: Cluster, kind: TokenKind): Promise<string[]> {
  const reads = { ...workerReads(cluster), TalosConfig: ownedBy(cluster), TalosConfigTemplate: {} };
  const [tokens, view] = await Promise.all([readTokens(live, cluster), viewOf(live, cluster).load(reads)]);
  const token = tokens?.[kind === "talos-token" ? "token" : "bootstrapToken"];
  const hasToken = (config: string | undefined) => token !== undefined && config?.includes(token);
  return view.pools.flatMap(({ deployment, templates, machines, workers: { desired, available } }) => {
    const { name } = deployment.metadata;
    const template = templates.config && view.find("TalosConfigTemplate", templates.config);
    if (!hasToken(template?.spec?.template?.spec?.data)) return [`${name} still makes workers with an old token`];
    const old = machines.filter(({ config }) => !hasToken(config && view.find("TalosConfig", config)?.spec?.data));
    if (old.length > 0) return [`${name} has ${counted(old.length, "worker")} to replace`];
    return available < desired ? [`${name} has ${available} of ${counted(desired, "worker")} available`] : [];
  });
}

/** Whether Cluster API has yet to apply the bootstrap tokens, as they are now, inside the tenant. */
export async function undelivered(live: LiveCluster, cluster: Cluster): Promise<string[]> {
  const name = secretNames(cluster).bootstrapTokens;
  const { apiVersion } = cluster.platform.clusterApi.kinds.ClusterResourceSet;
  const [payload, binding] = await Promise.all([
    live.get(kinds.Secret, { ...cluster, name }),
    live.get(atVersion(knownKinds.ClusterResourceSetBinding, apiVersion), cluster),
  ]);
  const hash = `sha256:${sha256(secretValue(payload, "objects.yaml") ?? "")}`;
  const applied = binding?.spec?.bindings
    ?.flatMap((set) => set.resources ?? [])
    .some((resource) => resource.name === name && resource.hash === hash && resource.applied);
  return applied ? [] : ["the tenant's API server has not received the tokens"];
}
