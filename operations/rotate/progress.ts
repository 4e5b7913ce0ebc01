/** How far a rotation has come, by what the management cluster shows. */
import { readTokens } from "../../components/live/identity";
import { type LiveCluster, type LiveObject, secretValue } from "../../components/live/cluster";
import type { Cluster } from "../../components/model/cluster/cluster";
import { sha256 } from "../../components/base/values/canonical";
import { dig, digList, digText } from "../../components/base/values/data";
import { kinds } from "../../components/values/kinds";
import type { Kind } from "../../components/base/kubernetes/manifest";
import { keys, secretNames } from "../../components/base/kubernetes/names";
import { counted } from "../../cli/outcome";
import type { TokenKind } from "./rotation";

const talosConfig = { ...kinds.TalosConfigTemplate, kind: "TalosConfig" };

const ofCluster = (live: LiveCluster, { namespace, name }: Cluster, kind: Kind) =>
  live.list(kind, namespace, { [keys.clusterName]: name });

export interface Workers {
  readonly deployment: LiveObject;
  readonly machines: readonly LiveObject[];
}

/** Every MachineDeployment of the cluster, whoever made it. */
export async function readWorkers(live: LiveCluster, cluster: Cluster): Promise<Workers[]> {
  const { MachineDeployment, Machine } = cluster.platform.clusterApi.kinds;
  const [deployments, machines] = await Promise.all([
    ofCluster(live, cluster, MachineDeployment),
    ofCluster(live, cluster, Machine),
  ]);
  return deployments.map((deployment) => ({
    deployment,
    machines: machines.filter(({ metadata }) => metadata.labels?.[keys.deploymentName] === deployment.metadata.name),
  }));
}

/** What has yet to move to the token in the tenant's Secret. It goes by the configs themselves, not by their names. */
export async function stragglers(live: LiveCluster, cluster: Cluster, kind: TokenKind): Promise<string[]> {
  const [tokens, pools, configs, templates] = await Promise.all([
    readTokens(live, cluster),
    readWorkers(live, cluster),
    ofCluster(live, cluster, talosConfig),
    live.list(kinds.TalosConfigTemplate, cluster.namespace),
  ]);
  const token = tokens?.[kind === "talos-token" ? "token" : "bootstrapToken"];
  const hasToken = (owner: unknown, among: LiveObject[], ...path: string[]) => {
    const config = among.find(
      ({ metadata }) => metadata.name === digText(owner, ...path, "bootstrap", "configRef", "name"),
    );
    return token !== undefined && digText(config, ...path, "data")?.includes(token);
  };
  return pools.flatMap(({ deployment, machines }) => {
    const { name } = deployment.metadata;
    if (!hasToken(deployment, templates, "spec", "template", "spec"))
      return [`${name} still makes workers with an old token`];
    const old = machines.filter((machine) => !hasToken(machine, configs, "spec")).length;
    if (old > 0) return [`${name} has ${counted(old, "worker")} to replace`];
    const [wanted = 0, available = 0] = [
      dig(deployment, "spec", "replicas"),
      dig(deployment, "status", "availableReplicas"),
    ] as (number | undefined)[];
    return available < wanted ? [`${name} has ${available} of ${counted(wanted, "worker")} available`] : [];
  });
}

/** Whether Cluster API has yet to apply the bootstrap tokens, as they are now, inside the tenant. */
export async function undelivered(live: LiveCluster, cluster: Cluster): Promise<string[]> {
  const name = secretNames(cluster).bootstrapTokens;
  const bindingKind = { ...cluster.platform.clusterApi.kinds.ClusterResourceSet, kind: "ClusterResourceSetBinding" };
  const [payload, binding] = await Promise.all([
    live.get(kinds.Secret, { ...cluster, name }),
    live.get(bindingKind, cluster),
  ]);
  const hash = `sha256:${sha256(secretValue(payload, "objects.yaml") ?? "")}`;
  const applied = digList(binding, "spec", "bindings")
    .flatMap((set) => digList(set, "resources"))
    .some(
      (resource) =>
        dig(resource, "name") === name && dig(resource, "hash") === hash && dig(resource, "applied") === true,
    );
  return applied ? [] : ["the tenant's API server has not received the tokens"];
}
