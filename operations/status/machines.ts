/** The last links: a Machine, its Node, and its drain. */
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { ports, tenantId } from "../../components/base/kubernetes/names";
import { conditionOf, conditionsOf, type Found } from "../../components/live/objects";
import type { LiveMachine } from "../../components/live/tenant";
import { groupBy } from "../common/lists";
import { diagnoseTrust } from "./credentials";
import { broken, describeCommand, type StatusFinding, first, quoted } from "./diagnosis";
import { diagnoseDisks } from "./disks";
import type { Inspection } from "./inspection";
import type { WorkerConfig } from "./worker-config";

const drainOf = (machine: Found<"Machine">) =>
  conditionsOf(machine).find(({ type, status, reason = "" }) =>
    type === "Deleting"
      ? ["DrainingNode", "WaitingForVolumeDetach"].includes(reason)
      : ["DrainingSucceeded", "VolumeDetachSucceeded"].includes(type) && status === "False",
  );

interface Case {
  readonly inspection: Inspection;
  readonly tenant: ClusterRef;
  readonly config: WorkerConfig | undefined;
  readonly worker: LiveMachine;
  /** The worker's own object. */
  readonly machine: Found<"Machine">;
  /** Names the Machine, and counts the others that are as far. */
  readonly title: string;
}

/** The first thing that the provider says is not so. Its summary only repeats the others. */
function complaintOf(vm: LiveMachine["vm"]) {
  const failure = vm?.status?.failureMessage;
  const unmet = conditionsOf(vm).filter(({ type, status }) => status === "False" && type !== "Paused");
  return failure ? { message: failure } : (unmet.find(({ type }) => type !== "Ready") ?? unmet[0]);
}

const stages = {
  async unconfigured({ inspection, worker, machine, title }: Case) {
    const reference = worker.config;
    const config =
      reference?.kind === "TalosConfig" ? await inspection.view.attemptGet("TalosConfig", reference) : undefined;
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
    return inspection.clock.pending(
      machine.metadata.creationTimestamp,
      "machine",
      `There is no config yet for ${title}.`,
      remedy,
    );
  },

  async unstarted({ inspection, worker, machine, title }: Case) {
    const { vm } = worker;
    const disk = vm && (await diagnoseDisks(inspection, vm));
    const message = `The VM of ${title} has not started${quoted(complaintOf(vm))}`;
    const remedy = `Check the hosts' capacity and the namespace's quota, and see: ${describeCommand(vm ?? machine)}`;
    return disk ?? inspection.clock.pending(machine.metadata.creationTimestamp, "machine", message, remedy);
  },

  async unjoined({ inspection, tenant, config, worker, machine, title }: Case) {
    const message = `The VM of ${title} runs, but has no Node${quoted(complaintOf(worker.vm))}`;
    const remedy =
      `Read its console. It must reach ports ${ports.apiServer} and ${ports.trustd} of the control plane, its DNS server and ` +
      "its registries, and the tenant's kube-system must hold its bootstrap token.";
    const distrust = await diagnoseTrust(inspection, tenant, config);
    const started =
      conditionOf(machine, "InfrastructureReady")?.lastTransitionTime ?? machine.metadata.creationTimestamp;
    // With the defaults, the health check replaces such a worker just as the full patience ends. A pool that never
    // joins would then always look as if it were waiting, so this step gets half the patience.
    return distrust ?? inspection.clock.hurried.pending(started, "node", message, remedy);
  },

  unready({ inspection, tenant, worker, machine, title }: Case) {
    const node = worker.node?.name;
    const remedy = `A new Node waits for the CNI addon. With \`talos-fleet kubeconfig ${tenantId(tenant)}\`, see: kubectl describe node ${node}`;
    const message = `The Node of ${title} is not ready${quoted(worker.node?.readiness)}`;
    // From the Machine's birth: a Node that was ready and no longer is gets no second period of grace.
    return inspection.clock.pending(machine.metadata.creationTimestamp, "node", message, remedy);
  },

  draining({ inspection, machine, title }: Case) {
    const remedy = "Move the pods or loosen their PodDisruptionBudget in the tenant, or set the pool's drainTimeout.";
    const message = `The drain of ${title} is not finished${quoted(drainOf(machine))}`;
    return inspection.clock.pending(machine.metadata.deletionTimestamp, "drain", message, remedy);
  },

  leaving({ inspection, machine, title }: Case) {
    const message = `The deletion of ${title} is not finished${quoted(conditionOf(machine, "Deleting"))}`;
    return inspection.clock.pending(
      machine.metadata.deletionTimestamp,
      "machine",
      message,
      `See: ${describeCommand(machine)}`,
    );
  },
};

function stageOf({ object, leaving, node, started }: LiveMachine): keyof typeof stages | undefined {
  if (leaving) return drainOf(object) ? "draining" : "leaving";
  if (node) return node.ready ? undefined : "unready";
  if (!object.spec?.bootstrap?.dataSecretName) return "unconfigured";
  return started ? "unjoined" : "unstarted";
}

/** Looks into the Machine that has been longest at each stage, so that the reads do not grow with the pool. */
export async function diagnoseMachines(
  context: Pick<Case, "inspection" | "tenant" | "config">,
  machines: readonly LiveMachine[],
): Promise<StatusFinding | undefined> {
  const since = ({ object: { metadata } }: LiveMachine) =>
    Date.parse(metadata.deletionTimestamp ?? metadata.creationTimestamp);
  const oldestFirst = machines.toSorted((a, b) => since(a) - since(b));
  const found = [...groupBy(oldestFirst, stageOf)].map(async ([stage, [worker, ...others]]) => {
    const title = `${worker.name}${others.length > 0 ? ` (and ${others.length} more)` : ""}`;
    return stage && stages[stage]({ ...context, worker, machine: worker.object, title });
  });
  return first(await Promise.all(found));
}
