/** What must hold before a stack takes over a MachineDeployment that its state does not have. */
import { kinds, knownKinds, type Named } from "../base/kubernetes/kinds";
import { isKind } from "../base/kubernetes/live-object";
import type { Manifest } from "../base/kubernetes/manifest";
import type { LiveCluster } from "./cluster";
import { titleOf } from "./objects";
import { readDeployment } from "./pool";

/** The fields whose change replaces a pool's workers. */
function workerFields({ spec }: Pick<Named<"MachineDeployment">, "spec">): (string | undefined)[] {
  const machine = spec?.template?.spec;
  return [machine?.version, machine?.infrastructureRef?.name, machine?.bootstrap?.configRef?.name];
}

/**
 * To Pulumi this is a creation, so no preview would show that it replaces workers. Kubeadm workers are exempt, since
 * adoption has to replace them.
 */
export async function unseenRollProblem(live: LiveCluster, wanted: Manifest): Promise<string | undefined> {
  const found = await readDeployment(live, wanted);
  if (!found?.status?.replicas || !isKind(wanted, knownKinds.MachineDeployment)) return undefined;
  if (found.spec?.template?.spec?.bootstrap?.configRef?.kind !== kinds.TalosConfigTemplate.kind) return undefined;
  const next = workerFields(wanted);
  const changes = workerFields(found).flatMap((now, i) => (now === next[i] ? [] : `${now} would become ${next[i]}`));
  if (changes.length === 0) return undefined;
  return (
    `${titleOf(found)} runs, this stack does not know it yet, and taking it over would replace its workers: ` +
    `${changes.join(", and ")}. Describe the pool as it runs, which \`talos-fleet adopt\` helps with, and edit it afterwards.`
  );
}
