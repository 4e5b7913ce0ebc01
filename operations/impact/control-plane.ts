/** What a change does to a tenant's API server, and what its pods and its controllers' need meanwhile. */
import { isDeepStrictEqual } from "node:util";
import type { Container, PodSpec } from "kubernetes-types/core/v1";
import type { KamajiControlPlaneSpec } from "../../components/base/kubernetes/groups/control-plane";
import { kinds, knownKinds } from "../../components/base/kubernetes/kinds";
import { isKind } from "../../components/base/kubernetes/live-object";
import type { Manifest } from "../../components/base/kubernetes/manifest";
import { surgeAt } from "../../components/model/pool/roll-limits";
import { combined, positive } from "./amounts";
import { chargeOf, joined, noDemand, podsOf, unknownDemand } from "./demand";
import { podAmounts } from "./hosts";
import { placementOf, type PodSize } from "./launcher";
import type { Demand, TenantImpact } from "./model";
import { peakOf } from "./peak";
import type { Edit, Subject } from "./subject";

const planeSpec = (object: Manifest | undefined) =>
  object && isKind(object, knownKinds.KamajiControlPlane) ? object.spec : undefined;

export const planeEdit = ({ edits }: Subject): Edit | undefined =>
  edits.find(({ before, after }) => planeSpec(before ?? after));

/** Kamaji's default. */
const replicasOf = (spec: KamajiControlPlaneSpec | undefined) => (spec ? (spec.replicas ?? 2) : 0);

/** All of the spec that reaches the pods, or a certificate or kubeconfig whose hash they carry. */
function podInputs(spec: KamajiControlPlaneSpec | undefined) {
  const { network, addons } = spec ?? {};
  return {
    ...spec,
    replicas: undefined,
    network: { certSANs: network?.certSANs, hostname: network?.ingress?.hostname },
    addons: addons?.konnectivity?.server,
  };
}

export function apiServerOf(subject: Subject): TenantImpact["apiServer"] {
  if (subject.action === "deleted") return "stops";
  const edit = planeEdit(subject);
  if (!edit) return "unchanged";
  const [old, next] = [planeSpec(edit.before), planeSpec(edit.after)];
  // What an adopted control plane had is not in the preview, so the worse case is assumed.
  if (!old && subject.action === "adopted") return "restarts";
  if (replicasOf(next) === 0) return replicasOf(old) === 0 ? "unchanged" : "stops";
  if (replicasOf(old) === 0) return "starts";
  return edit.replaced || !isDeepStrictEqual(podInputs(old), podInputs(next)) ? "restarts" : "unchanged";
}

interface Workload {
  readonly replicas: number;
  readonly pod: PodSize;
  /** A change to this replaces its pods. */
  readonly template: unknown;
  readonly maxSurge: number | string;
}

const sizeOf = (spec: Partial<PodSpec>): PodSize => ({
  requests: positive(podAmounts(spec, "requests")),
  limits: positive(podAmounts(spec, "limits")),
  ...placementOf(spec),
});

function workloadOf(object: Manifest | undefined): Workload | undefined {
  if (object && isKind(object, kinds.Deployment) && object.spec) {
    const { replicas = 1, template, strategy } = object.spec;
    const maxSurge = strategy?.type === "Recreate" ? 0 : (strategy?.rollingUpdate?.maxSurge ?? "25%");
    return { replicas, pod: sizeOf(template.spec ?? {}), template, maxSurge };
  }
  const spec = planeSpec(object);
  if (!spec) return undefined;
  const { apiServer, controllerManager, scheduler, addons, deployment } = spec;
  const parts = [apiServer, controllerManager, scheduler, addons?.konnectivity?.server];
  const containers = [...parts.map((part) => ({ ...part }) as Container), ...(deployment?.extraContainers ?? [])];
  const pod = sizeOf({ ...(deployment as Partial<PodSpec>), containers });
  // Kamaji starts all the new pods before it stops an old one.
  return { replicas: replicasOf(spec), pod, template: podInputs(spec), maxSurge: "100%" };
}

function editDemand({ before, after }: Edit, isAdopted: boolean): Demand {
  const next = workloadOf(after);
  if (!next) return noDemand;
  const old = workloadOf(before) ?? (isAdopted ? { ...next, template: undefined } : undefined);
  const rolls = !isDeepStrictEqual(old?.template, next.template);
  const had = old?.replicas ?? 0;
  const { replicas, maxSurge } = next;
  const roll = { outdated: rolls ? had : 0, current: rolls ? 0 : had, replicas, maxSurge };
  const charges = [old ?? next, next].map(({ pod }) => chargeOf(pod));
  const of = planeSpec(after) ? "the control plane" : `Deployment ${after!.metadata.name}`;
  const extra = Math.min(replicas - roll.current, replicas + surgeAt(maxSurge, replicas) - had);
  return {
    ...noDemand,
    amounts: positive(combined(charges, ([was, is]) => peakOf(roll, was!, is!))),
    pods: podsOf(of, extra, next.pod),
  };
}

/** Of the control plane, and of the tenant's controllers on the management cluster. */
export function workloadDemand({ edits, action, incomplete }: Subject): Demand {
  if (incomplete) return unknownDemand("Some of its settings are not known before the update.");
  return joined(edits.map((edit) => editDemand(edit, action === "adopted")));
}
