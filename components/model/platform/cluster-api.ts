/** Everything that differs between the API versions of Cluster API and of its Kamaji provider. */
import { exactly } from "../../base/kubernetes/exact";
import type { RolloutStrategy } from "../../base/kubernetes/groups/cluster-api";
import type * as v1beta1 from "../../base/kubernetes/groups/cluster-api-v1beta1";
import type * as v1beta2 from "../../base/kubernetes/groups/cluster-api-v1beta2";
import { groupOf, type Kind, type TypeMeta } from "../../base/kubernetes/kind";
import { type ClusterApiKinds, clusterApiKinds, type KamajiKind, kamajiKinds } from "../../base/kubernetes/kinds";
import { formatDuration } from "../../base/values/duration";

export interface HealthCheck {
  readonly maxUnhealthy: number | string;
  readonly startupSeconds: number;
  readonly readyUnknownSeconds: number;
  readonly readyFalseSeconds: number;
}

/** The parts of one API version's objects that an adaptor makes. */
interface Parts {
  readonly reference: object;
  readonly rollout: object;
  readonly drain: object;
  readonly healthCheck: object;
}

interface V1beta1 extends Parts {
  readonly reference: v1beta1.Reference;
  readonly rollout: Pick<v1beta1.MachineDeploymentSpec, "strategy">;
  readonly drain: Pick<v1beta1.MachineSpec, "nodeDrainTimeout">;
  readonly healthCheck: Omit<v1beta1.MachineHealthCheckSpec, "clusterName" | "selector">;
}

interface V1beta2 extends Parts {
  readonly reference: v1beta2.Reference;
  readonly rollout: Pick<v1beta2.MachineDeploymentSpec, "rollout">;
  readonly drain: Pick<v1beta2.MachineSpec, "deletion">;
  readonly healthCheck: Omit<v1beta2.MachineHealthCheckSpec, "clusterName" | "selector">;
}

/** Writes what differs between the API versions. Without `Version`, it is the adaptor of either. */
export interface ClusterApi<Version extends Parts = V1beta1 | V1beta2> {
  readonly kinds: ClusterApiKinds;
  reference(kind: Kind, name: string, namespace: string): Version["reference"];
  /** The fields of a MachineDeployment's spec that hold its strategy. */
  rollout(strategy: RolloutStrategy): Version["rollout"];
  /** The fields of a Machine's spec that bound its drain. */
  drain(seconds: number): Version["drain"];
  /** The fields of a MachineHealthCheck's spec that say what is unhealthy and when to give up healing. */
  healthCheck(check: HealthCheck): Version["healthCheck"];
}

const notReady = <Timeout>(check: HealthCheck, timeout: (seconds: number) => Timeout) =>
  [
    { type: "Ready", status: "Unknown", ...timeout(check.readyUnknownSeconds) },
    { type: "Ready", status: "False", ...timeout(check.readyFalseSeconds) },
  ] as const;

const older: ClusterApi<V1beta1> = {
  kinds: clusterApiKinds.v1beta1,
  reference: ({ apiVersion, kind }, name, namespace) =>
    exactly<V1beta1["reference"]>()({ apiVersion, kind, name, namespace }),
  rollout: (strategy) => exactly<V1beta1["rollout"]>()({ strategy }),
  drain: (seconds) => exactly<V1beta1["drain"]>()({ nodeDrainTimeout: formatDuration(seconds) }),
  healthCheck: (check) =>
    exactly<V1beta1["healthCheck"]>()({
      maxUnhealthy: check.maxUnhealthy,
      nodeStartupTimeout: formatDuration(check.startupSeconds),
      unhealthyConditions: notReady(check, (seconds) => ({ timeout: formatDuration(seconds) })),
    }),
};

const newer: ClusterApi<V1beta2> = {
  kinds: clusterApiKinds.v1beta2,
  reference: (kind, name) => exactly<V1beta2["reference"]>()({ apiGroup: groupOf(kind), kind: kind.kind, name }),
  rollout: (strategy) => exactly<V1beta2["rollout"]>()({ rollout: { strategy } }),
  drain: (seconds) => exactly<V1beta2["drain"]>()({ deletion: { nodeDrainTimeoutSeconds: seconds } }),
  healthCheck: (check) =>
    exactly<V1beta2["healthCheck"]>()({
      checks: {
        nodeStartupTimeoutSeconds: check.startupSeconds,
        unhealthyNodeConditions: notReady(check, (timeoutSeconds) => ({ timeoutSeconds })),
      },
      remediation: { triggerIf: { unhealthyLessThanOrEqualTo: check.maxUnhealthy } },
    }),
};

export const clusterApis: Record<"v1beta1" | "v1beta2", ClusterApi> = { v1beta1: older, v1beta2: newer };

export interface KamajiApi {
  readonly kind: KamajiKind;
  /** The JSONPath of the status field that is true once the API server has answered. */
  readonly initialized: string;
}

export const kamajiApis: Record<keyof typeof kamajiKinds, KamajiApi> = {
  v1alpha1: { kind: kamajiKinds.v1alpha1, initialized: ".status.initialized" },
  v1alpha2: { kind: kamajiKinds.v1alpha2, initialized: ".status.initialization.controlPlaneInitialized" },
};

const movingKinds: Kind[] = [
  ...Object.values(clusterApis).flatMap((api) => Object.values(api.kinds)),
  ...Object.values(kamajiApis).map((api) => api.kind),
];

/** The same kind under the other API versions that a platform can choose. */
export function otherVersionsOf({ apiVersion, kind }: TypeMeta): Kind[] {
  return movingKinds.filter((other) => other.kind === kind && other.apiVersion !== apiVersion);
}
