/** The last links: a Machine, its Node, and its drain. */
import type { LiveObject } from "../../components/live/cluster";
import { conditionOf, conditionsOf, referenceAt } from "../../components/live/objects";
import { dig, digText } from "../../components/base/values/data";
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { ports, tenantId } from "../../components/base/kubernetes/names";
import { groupBy } from "../common/lists";
import { diagnoseTrust } from "./credentials";
import { broken, describeCommand, type Diagnosis, first, quoted } from "./diagnosis";
import { diagnoseDisks } from "./disks";
import type { Snapshot } from "../../cli/status/snapshot";

export function vmOf(snapshot: Snapshot, machine: LiveObject): LiveObject | undefined {
  const reference = referenceAt(machine, "spec", "infrastructureRef");
  return reference && snapshot.find(reference.kind, reference);
}

const drainOf = (machine: LiveObject) =>
  conditionsOf(machine).find(({ type, status, reason = "" }) =>
    type === "Deleting"
      ? ["DrainingNode", "WaitingForVolumeDetach"].includes(reason)
      : ["DrainingSucceeded", "VolumeDetachSucceeded"].includes(type) && status === "False",
  );

const nodeReadiness = (machine: LiveObject) => conditionOf(machine, "NodeReady", "NodeHealthy");

interface Case {
  readonly snapshot: Snapshot;
  readonly tenant: ClusterRef;
  /** The pool's machine config. */
  readonly config: unknown;
  readonly machine: LiveObject;
  /** Names the Machine, and counts the others that are as far. */
  readonly title: string;
}

/** The first thing that the provider says is not so. Its summary only repeats the others. */
function complaintOf(vm: LiveObject | undefined) {
  const failure = digText(vm, "status", "failureMessage");
  const unmet = conditionsOf(vm).filter(({ type, status }) => status === "False" && type !== "Paused");
  return failure ? { message: failure } : (unmet.find(({ type }) => type !== "Ready") ?? unmet[0]);
}

const stages = {
  async unconfigured({ snapshot, machine, title }: Case) {
    const reference = referenceAt(machine, "spec", "bootstrap", "configRef");
    const config = reference?.kind === "TalosConfig" ? await snapshot.fetch("TalosConfig", reference) : undefined;
    const made = conditionOf(config, "DataSecretAvailable");
    if (config && made?.reason === "DataSecretGenerationFailed") {
      // The lines after the first quote the config.
      const message = `The Talos bootstrap provider refused the config of ${title}${quoted({ message: made.message?.split("\n")[0] })}`;
      return broken(
        "machine",
        message,
        `It may be older than the pool's Talos version. See: ${describeCommand(config)}`,
      );
    }
    const remedy = `Check that the Talos bootstrap provider runs, and see: ${describeCommand(machine)}`;
    return snapshot.clock.pending(
      machine.metadata.creationTimestamp,
      "machine",
      `There is no config yet for ${title}.`,
      remedy,
    );
  },

  async unstarted({ snapshot, machine, title }: Case) {
    const vm = vmOf(snapshot, machine);
    const disk = vm && (await diagnoseDisks(snapshot, vm));
    const message = `The VM of ${title} has not started${quoted(complaintOf(vm))}`;
    const remedy = `Check the hosts' capacity and the namespace's quota, and see: ${describeCommand(vm ?? machine)}`;
    return disk ?? snapshot.clock.pending(machine.metadata.creationTimestamp, "machine", message, remedy);
  },

  async unjoined({ snapshot, tenant, config, machine, title }: Case) {
    const message = `The VM of ${title} runs, but has no Node${quoted(complaintOf(vmOf(snapshot, machine)))}`;
    const remedy =
      `Read its console. It must reach ports ${ports.apiServer} and ${ports.trustd} of the control plane, its DNS server and ` +
      "its registries, and the tenant's kube-system must hold its bootstrap token.";
    const distrust = await diagnoseTrust(snapshot, tenant, config);
    const started =
      conditionOf(machine, "InfrastructureReady")?.lastTransitionTime ?? machine.metadata.creationTimestamp;
    // By default the health check replaces it just as the patience ends, and so would hide a pool that never joins.
    return distrust ?? snapshot.clock.hurried.pending(started, "node", message, remedy);
  },

  unready({ snapshot, tenant, machine, title }: Case) {
    const node = digText(machine, "status", "nodeRef", "name");
    const remedy = `A new Node waits for the CNI addon. With \`talos-fleet kubeconfig ${tenantId(tenant)}\`, see: kubectl describe node ${node}`;
    const message = `The Node of ${title} is not ready${quoted(nodeReadiness(machine))}`;
    // From the Machine's birth: a Node that was ready and no longer is gets no second period of grace.
    return snapshot.clock.pending(machine.metadata.creationTimestamp, "node", message, remedy);
  },

  draining({ snapshot, machine, title }: Case) {
    const remedy = "Move the pods or loosen their PodDisruptionBudget in the tenant, or set the pool's drainTimeout.";
    const message = `The drain of ${title} is not finished${quoted(drainOf(machine))}`;
    return snapshot.clock.pending(machine.metadata.deletionTimestamp, "drain", message, remedy);
  },

  leaving({ snapshot, machine, title }: Case) {
    const message = `The deletion of ${title} is not finished${quoted(conditionOf(machine, "Deleting"))}`;
    return snapshot.clock.pending(
      machine.metadata.deletionTimestamp,
      "machine",
      message,
      `See: ${describeCommand(machine)}`,
    );
  },
};

function stageOf(machine: LiveObject): keyof typeof stages | undefined {
  if (machine.metadata.deletionTimestamp) return drainOf(machine) ? "draining" : "leaving";
  if (dig(machine, "status", "nodeRef")) return nodeReadiness(machine)?.status === "True" ? undefined : "unready";
  if (!dig(machine, "spec", "bootstrap", "dataSecretName")) return "unconfigured";
  const started =
    dig(machine, "status", "infrastructureReady") ??
    dig(machine, "status", "initialization", "infrastructureProvisioned");
  return started === true ? "unjoined" : "unstarted";
}

/** Looks into the Machine that has been longest at each stage, so that the reads do not grow with the pool. */
export async function diagnoseMachines(
  context: Pick<Case, "snapshot" | "tenant" | "config">,
  machines: readonly LiveObject[],
): Promise<Diagnosis | undefined> {
  const since = ({ metadata }: LiveObject) => Date.parse(metadata.deletionTimestamp ?? metadata.creationTimestamp);
  const oldestFirst = machines.toSorted((a, b) => since(a) - since(b));
  const found = [...groupBy(oldestFirst, stageOf)].map(async ([stage, [machine, ...others]]) => {
    const title = `${machine.metadata.name}${others.length > 0 ? ` (and ${others.length} more)` : ""}`;
    return stage && stages[stage]({ ...context, machine, title });
  });
  return first(await Promise.all(found));
}
