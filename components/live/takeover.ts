/** What must hold before a stack takes over a MachineDeployment that its state does not have. */
import type { LiveCluster } from "./cluster";
import { titleOf } from "./objects";
import { dig, digText } from "../base/values/data";
import { kinds } from "../values/kinds";
import type { Manifest } from "../base/kubernetes/manifest";

const workerFields = [["version"], ["infrastructureRef", "name"], ["bootstrap", "configRef", "name"]];

const field = (deployment: Manifest, path: string[]) => digText(deployment, "spec", "template", "spec", ...path);

/** To Pulumi this is a creation, so no preview would show that it replaces workers. Only kubeadm ones have to go. */
export async function unseenRollProblem(live: LiveCluster, wanted: Manifest): Promise<string | undefined> {
  const found = await live.get(wanted, wanted.metadata);
  if (!found || !dig(found, "status", "replicas")) return undefined;
  if (field(found, ["bootstrap", "configRef", "kind"]) !== kinds.TalosConfigTemplate.kind) return undefined;
  const changes = workerFields
    .filter((path) => field(found, path) !== field(wanted, path))
    .map((path) => `${field(found, path)} would become ${field(wanted, path)}`);
  if (changes.length === 0) return undefined;
  return (
    `${titleOf(found)} runs, this stack does not know it yet, and taking it over would replace its workers: ` +
    `${changes.join(", and ")}. Describe the pool as it runs, which \`talos-fleet adopt\` helps with, and edit it afterwards.`
  );
}
