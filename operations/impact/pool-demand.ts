/** What a pool's new workers need of the management cluster. */
import { isDeepStrictEqual } from "node:util";
import { kinds } from "../../components/base/kubernetes/kinds";
import { isKind } from "../../components/base/kubernetes/live-object";
import type { Manifest } from "../../components/base/kubernetes/manifest";
import { keys } from "../../components/base/kubernetes/names";
import { ClusterError } from "../../components/live/errors";
import type { Reference } from "../../components/live/objects";
import { surgeAt } from "../../components/model/pool/roll-limits";
import { disksOf } from "../../components/model/substrate";
import { vmSpecOf } from "../../components/model/substrate/kubevirt/disks";
import { combined, positive, sum } from "./amounts";
import { chargeOf, noDemand, podsOf, unknownDemand } from "./demand";
import { launcherOf, type PodSize } from "./launcher";
import type { Amounts, Demand, Pods } from "./model";
import { peakOf } from "./peak";
import { attempt, type Reads } from "./reads";
import type { Subject } from "./subject";
import type { Course } from "./workers";

interface Worker {
  readonly pod: PodSize;
  readonly claims: readonly { readonly class: string; readonly bytes: number }[];
}

/** By default, CDI makes a claim in a file system this much larger than its disk. */
const fileSystemOverhead = 1.06;

async function claimsOf(template: Manifest, reads: Reads): Promise<Worker["claims"]> {
  const claims = disksOf(template).map(async ({ size, storageClass }) => {
    const name = storageClass || (await reads.defaultClass());
    const profile = name ? await reads.view.get("StorageProfile", undefined, name) : undefined;
    const isBlock = profile?.status?.claimPropertySets?.[0]?.volumeMode === "Block";
    return { class: name, bytes: Math.ceil((size?.toNumber() ?? 0) * (isBlock ? 1 : fileSystemOverhead)) };
  });
  return Promise.all(claims);
}

/** @throws ClusterError if something that sizes it is absent or cannot be read. */
async function workerOf(reference: Reference | undefined, { edits, cpuRatio }: Subject, reads: Reads): Promise<Worker> {
  const { view } = reads;
  const planned = edits.find(
    ({ after }) => after && isKind(after, kinds.KubevirtMachineTemplate) && after.metadata.name === reference?.name,
  );
  const template =
    planned?.after ?? (reference && (await view.get("KubevirtMachineTemplate", reference.namespace, reference.name)));
  const vm = template && vmSpecOf(template);
  if (!vm?.template.spec) throw new ClusterError("Its machine template does not exist.");
  const typeName = vm.instancetype?.name;
  const [type, [kubevirt], namespace, claims] = await Promise.all([
    typeName ? view.get("VirtualMachineClusterInstancetype", undefined, typeName) : undefined,
    view.list("KubeVirt"),
    view.get("Namespace", undefined, reference!.namespace!),
    claimsOf(template!, reads),
  ]);
  const settings = { configuration: kubevirt?.spec?.configuration, cpuRatio, labels: namespace?.metadata.labels };
  const pod = launcherOf(vm.template.spec, type?.spec, settings);
  if (!pod) throw new ClusterError(typeName ? `There is no instance type ${typeName}.` : "Its VM has no memory.");
  return { pod, claims };
}

const ofClass = (name: string, resource: string) => `${name}.storageclass.storage.k8s.io/${resource}`;

function chargeOfWorker({ pod, claims }: Worker): Amounts {
  return sum([
    chargeOf(pod),
    { "count/virtualmachines.kubevirt.io": 1, "count/virtualmachineinstances.kubevirt.io": 1 },
    ...claims.map(({ class: name, bytes }) => ({
      "requests.storage": bytes,
      persistentvolumeclaims: 1,
      "count/datavolumes.cdi.kubevirt.io": 1,
      [ofClass(name, "requests.storage")]: bytes,
      [ofClass(name, "persistentvolumeclaims")]: 1,
    })),
  ]);
}

/** Workers of another size or for other hosts must all find a place, and may have that of the old ones which have left. */
async function hostDemand({ subject, roll }: Course, old: PodSize, next: PodSize, reads: Reads): Promise<Pods[]> {
  const of = `pool ${subject.pool}`;
  const sameButLimits = isDeepStrictEqual({ ...old, limits: {} }, { ...next, limits: {} });
  if (sameButLimits) return podsOf(of, peakOf(roll, 1, 1), next);
  const { namespace, name } = subject.address;
  const pods = await attempt(reads.pods());
  const hosts = ("value" in pods ? pods.value : [])
    .filter(({ metadata }) => metadata.namespace === namespace && metadata.labels?.[keys.deploymentName] === name)
    .flatMap(({ spec }) => spec?.nodeName ?? [])
    .slice(0, Math.max(0, roll.outdated - surgeAt(roll.maxSurge, roll.replicas)));
  // An old worker leaves only for a new one, so it makes room for no more than that.
  const requests = { ...combined([old.requests, next.requests], (values) => Math.min(...values)), pods: 1 };
  return podsOf(of, roll.replicas - roll.current, next, { hosts, requests });
}

export async function poolDemand(course: Course, tenant: Subject, reads: Reads): Promise<Demand> {
  const { subject, live, roll, started } = course;
  if (started === 0 || tenant.incomplete) return noDemand;
  if (subject.template && subject.template.kind !== kinds.KubevirtMachineTemplate.kind) {
    const why = `The VMs of pool ${subject.pool} run outside the management cluster, on hosts that are not read.`;
    return { ...noDemand, unknown: { quota: [], capacity: [why] } };
  }
  const [made, replaced] = await Promise.all(
    [subject.template, roll.outdated > 0 ? live?.templates.machine : subject.template].map((reference) =>
      attempt(workerOf(reference, tenant, reads)),
    ),
  );
  if ("unread" in made!) return unknownDemand(`The size of pool ${subject.pool} is not known. ${made.unread}`);
  const next = made!.value;
  // Old workers of unknown size are not counted on to give anything back.
  const old = "value" in replaced! ? replaced.value : { pod: { requests: {}, limits: {} }, claims: [] };

  const charges = [old, next].map(chargeOfWorker);
  const amounts = positive(combined(charges, ([was, is]) => peakOf(roll, was!, is!)));
  const storage = next.claims.flatMap(({ class: name }) => {
    const bytes = amounts[ofClass(name, "requests.storage")];
    const largest = Math.max(...next.claims.map((claim) => (claim.class === name ? claim.bytes : 0)));
    return bytes ? [[name, { bytes, largest }] as const] : [];
  });
  const pods = await hostDemand(course, old.pod, next.pod, reads);
  return { ...noDemand, amounts, pods, storage: Object.fromEntries(storage) };
}
