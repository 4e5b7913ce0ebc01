import { ignoring, type Client } from "../kube/client";
import { condition, fromBase64, type KubeObject, type Secret } from "../kube/objects";
import type { Cluster } from "./adoption";
import { apiRefusal, type MachineConfig, parseMachineConfig, signerRefusal } from "./join";
import type { TenantControlPlane } from "./kamaji";
import type { Simulator } from "./loop";
import { machineOf, type InfrastructureMachine } from "./machine-providers";

/** What a running VM has done so far. */
interface Progress {
  attempts: number;
  nextAttempt: number;
  node?: KubeObject;
  ready?: boolean;
  drainBlocked: boolean;
}

const RETRY_MILLISECONDS = 500;
const LONGEST_RETRY_MILLISECONDS = 5000;

/** Talos and the kubelet inside each VM of a kind. The VM's condition NodeJoined says why it has no Node. */
export function workers(kind: string): Simulator<InfrastructureMachine> {
  const running = new Map<string | undefined, Progress>();
  return {
    kind,
    async reconcile(vm, { store, faults, tenants, lookAgain }) {
      const machine = machineOf(vm, store);
      if (!vm.status?.ready || !machine?.spec) return;
      const { namespace, name, uid } = vm.metadata;
      const planeName =
        store.get<Cluster>("Cluster", namespace, machine.spec.clusterName)?.spec?.controlPlaneRef?.name ?? "";
      const plane = store.get<TenantControlPlane>("TenantControlPlane", namespace, planeName);
      const tenant = tenants.find(namespace, planeName);
      const report = async (refusal?: string) => {
        const joined = condition(
          vm,
          "NodeJoined",
          !refusal,
          refusal ? "Refused" : "Joined",
          refusal ?? "The Node is registered",
        );
        await store.setStatus(vm, { conditions: [joined] });
      };
      if (!plane || !tenant?.server) return report("The sandbox runs no API server for this tenant");

      const progress = running.get(uid) ?? { attempts: 0, nextAttempt: 0, drainBlocked: false };
      running.set(uid, progress);
      const { admin } = tenant.server;
      if (!progress.node) {
        if (machine.metadata.deletionTimestamp) return;
        if (Date.now() < progress.nextAttempt) return lookAgain(progress.nextAttempt - Date.now());
        const bootstrap = store.get<Secret>("Secret", namespace, machine.spec.bootstrap?.dataSecretName ?? "");
        const config = parseMachineConfig(fromBase64(bootstrap?.data?.value));
        const refusal =
          signerRefusal(config, tenant.pods.running?.signer, store.get("Service", namespace, planeName)) ??
          (await apiRefusal(config, tenant.connection.server, tenant.connection.ca));
        if (refusal) {
          const delay = Math.min(++progress.attempts * RETRY_MILLISECONDS, LONGEST_RETRY_MILLISECONDS);
          progress.nextAttempt = Date.now() + delay;
          lookAgain(delay);
          return report(refusal);
        }
        const node = nodeOf(name, vm.spec?.providerID, config);
        await admin.create(node).catch(ignoring(409));
        progress.node = node;
      }

      const drainBlocked = faults.hit("drain-blocked", machine);
      if (drainBlocked !== progress.drainBlocked) await setDrainBlocked(admin, name, drainBlocked);
      progress.drainBlocked = drainBlocked;
      const ready = !faults.hit("node-not-ready", machine);
      if (ready !== progress.ready) await setReady(admin, progress.node, ready);
      progress.ready = ready;
      await report();
    },
  };
}

function nodeOf(
  name: string,
  providerID: string | undefined,
  { machine }: MachineConfig,
): KubeObject<object, { nodeInfo: object }> {
  const kubeletVersion = /:(v[\d.]+)[^/]*$/.exec(machine?.kubelet?.image ?? "")?.[1];
  return {
    apiVersion: "v1",
    kind: "Node",
    metadata: { name, labels: { "kubernetes.io/hostname": name, "kubernetes.io/os": "linux", ...machine?.nodeLabels } },
    spec: { providerID, taints: machine?.kubelet?.extraConfig?.registerWithTaints },
    status: { nodeInfo: { kubeletVersion, operatingSystem: "linux", osImage: "Talos (simulated)" } },
  };
}

async function setReady(admin: Client, node: KubeObject, ready: boolean): Promise<void> {
  const conditions = [
    condition(node, "Ready", ready, ready ? "KubeletReady" : "KubeletNotReady"),
    ...["Memory", "Disk", "PID"].map((what) => condition(node, `${what}Pressure`, false, "KubeletHasNoPressure")),
  ];
  await admin.patch(node, { status: { conditions } }, "/status").catch(ignoring(404));
}

/** Runs a pod on the Node whose eviction the API server refuses. */
async function setDrainBlocked(admin: Client, nodeName: string, blocked: boolean): Promise<void> {
  const labels = { "talos-fleet/blocks-drain-of": nodeName };
  const metadata = { namespace: "default", name: nodeName, labels };
  const budget = {
    apiVersion: "policy/v1",
    kind: "PodDisruptionBudget",
    metadata,
    spec: { minAvailable: 1, selector: { matchLabels: labels } },
  };
  const pod = {
    apiVersion: "v1",
    kind: "Pod",
    metadata,
    spec: { nodeName, containers: [{ name: "app", image: "app" }] },
  };
  for (const object of [budget, pod] as KubeObject[]) {
    await (blocked ? admin.create(object).catch(ignoring(409)) : admin.remove(object));
  }
  if (!blocked) return;
  const health = {
    observedGeneration: 1,
    disruptionsAllowed: 0,
    currentHealthy: 1,
    desiredHealthy: 1,
    expectedPods: 1,
  };
  await admin.patch(budget, { status: health }, "/status");
  await admin.patch(pod, { status: { phase: "Running", conditions: [{ type: "Ready", status: "True" }] } }, "/status");
}
