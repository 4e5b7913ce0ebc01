import type { Settings } from "./settings";
import { INSTALL_GO } from "./tools/go";

/** What a sandbox is made of, so that output can say what a result rests on. */
export interface Parts {
  readonly real: readonly string[];
  readonly standIn: readonly string[];
  readonly simulated: readonly string[];
  readonly absent: readonly string[];
  /** Whether the providers' kinds have their real schemas. Otherwise they accept any content. */
  readonly realCrds: boolean;
  /** Whether the Cluster API controller runs. */
  readonly clusterApi: boolean;
}

export const WITHOUT_CLUSTER_API = `Cluster API is left out, so pools get no defaults, Machines, workers or rolls, and nothing is applied inside tenants: ${INSTALL_GO} to build it.`;

export function partsOf({ tools, crds, tenantApis }: Settings): Parts {
  const clusterApi = tools.clusterApiManifests !== undefined;
  const realCrds = crds !== undefined;
  const replaceable = Object.entries({
    "Node language host": tools.programs["pulumi-language-nodejs"] !== undefined,
    "random provider": tools.programs["pulumi-resource-random"] !== undefined,
  });
  const optional = Object.entries({
    "Cluster API": clusterApi,
    "provider CRD schemas": realCrds,
    "tenant API servers": tenantApis > 0,
  });
  const named = (parts: [string, boolean][], real: boolean) =>
    parts.filter(([, is]) => is === real).map(([name]) => name);
  const always = ["Pulumi engine", "Kubernetes provider", "etcd", "kube-apiserver", "garbage collector"];
  return {
    real: [...always, ...named([...replaceable, ...optional], true)],
    standIn: named(replaceable, false),
    simulated: [
      "cert-manager",
      "CDI",
      "Kamaji",
      "Talos bootstrap provider",
      "VMs and their kubelets",
      "the autoscaler",
      "Flux",
    ],
    absent: [...named(optional, false), "pods (so no scheduler, cloud controller, CSI or addon runs)"],
    realCrds,
    clusterApi,
  };
}

export function describeParts(parts: Parts): string {
  const groups = { Real: parts.real, "Stand-ins": parts.standIn, Simulated: parts.simulated, Absent: parts.absent };
  const lines = Object.entries(groups)
    .filter(([, names]) => names.length > 0)
    .map(([title, names]) => `${`${title}:`.padEnd(11)}${names.join(", ")}`);
  if (!parts.realCrds)
    lines.push("The providers' kinds accept any content: name a folder of CRDs with --crds to check it.");
  if (!parts.clusterApi) lines.push(WITHOUT_CLUSTER_API);
  return lines.join("\n");
}
