/** What `verify` runs inside the throwaway tenant. Everything is in its namespace `default`. */
import type { Pod } from "kubernetes-types/core/v1";
import { kinds } from "../../components/base/kubernetes/kinds";
import type { LiveObject } from "../../components/base/kubernetes/live-object";
import { type Manifest, manifest } from "../../components/base/kubernetes/manifest";
import { roleLabel } from "../../components/base/kubernetes/names";
import { type LiveCluster, poll } from "../../components/live/cluster";
import { ClusterError } from "../../components/live/errors";
import { conditionOf } from "../../components/live/objects";
import type { Tenant } from "../../components/model/tenant/resolve";
import { quoted } from "../status/diagnosis";
import { type PoolName, roleOf } from "./throwaway";
import type { Trial } from "./trial";

const marker = "talos-fleet/verify";
export const webPort = 8080;

const metadata = (name: string) => ({ name: `verify-${name}`, namespace: "default", labels: { [marker]: name } });

interface Job {
  readonly name: string;
  readonly pool?: PoolName;
  /** A shell script. It finds `argument` in `$0`. */
  readonly script: string;
  readonly argument?: string;
  readonly mountsClaim?: boolean;
}

/** It runs the BusyBox image that the tenant's controllers already need, so an air gap has it too. */
export function pod(tenant: Tenant, { name, pool = "main", script, argument = "", mountsClaim }: Job): Manifest<Pod> {
  const container = {
    name,
    image: tenant.addons.images.waitForKubeconfig,
    command: ["sh", "-c", script, argument],
    resources: { requests: { cpu: "10m", memory: "16Mi" } },
    volumeMounts: mountsClaim ? [{ name: "data", mountPath: "/data" }] : undefined,
  };
  return manifest(kinds.Pod, metadata(name), {
    spec: {
      nodeSelector: { [roleLabel(roleOf(pool))]: "" },
      restartPolicy: "Never",
      terminationGracePeriodSeconds: 1,
      automountServiceAccountToken: false,
      containers: [container],
      volumes: mountsClaim ? [{ name: "data", persistentVolumeClaim: { claimName: claim.metadata.name } }] : undefined,
    },
  });
}

export const claim = manifest(kinds.PersistentVolumeClaim, metadata("data"), {
  spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
});

/** It selects the pod of the same name. */
export const loadBalancer = manifest(kinds.Service, metadata("web"), {
  spec: { type: "LoadBalancer", selector: metadata("web").labels, ports: [{ port: 80, targetPort: webPort }] },
});

/** A new tenant refuses pods until its controller manager has made the `default` ServiceAccount, so this waits. */
export async function start(trial: Trial, object: Manifest): Promise<void> {
  await trial.until(async () => {
    await trial.inside.create(object).catch((error: unknown) => {
      if (!(error instanceof ClusterError && error.status === 409)) throw error;
    });
    return { found: true };
  });
}

/** Starts the deletion, and tries again while the tenant does not answer. */
export async function remove(trial: Trial, object: Manifest): Promise<void> {
  await trial.until(async () => ({ found: await trial.inside.delete(object, object.metadata) }));
}

/** Why a pod has not started, in the words of the scheduler or the kubelet, to end a sentence with. */
export function hindrance(live: LiveObject<Pod> | undefined): string {
  const scheduled = conditionOf(live, "PodScheduled");
  const waiting = live?.status?.containerStatuses?.[0]?.state?.waiting;
  return quoted(waiting ?? (scheduled?.status === "False" ? scheduled : undefined));
}

/** Deletes the workloads, and waits until the storage system has taken their volumes back. True once it has. */
export async function withdraw(inside: LiveCluster, patienceSeconds: number): Promise<boolean> {
  for (const kind of [kinds.Pod, kinds.Service, kinds.PersistentVolumeClaim]) {
    const ours = (await inside.listIfServed(kind, { namespace: "default", labelSelector: marker })) ?? [];
    await Promise.all(ours.map((object) => inside.delete(object, object.metadata)));
  }
  const none = async () => ((await inside.list(kinds.PersistentVolume)).length === 0 ? true : undefined);
  return (await poll(patienceSeconds, none)) ?? false;
}
