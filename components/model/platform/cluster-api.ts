/** Everything that differs between the API versions of Cluster API and of its Kamaji provider. */
import type { Data } from "../../base/values/data";
import { formatDuration } from "../../base/values/duration";
import { groupOf } from "../../values/kinds";
import type { Kind } from "../../base/kubernetes/manifest";

export interface HealthCheck {
  readonly maxUnhealthy: number | string;
  readonly startupSeconds: number;
  readonly readyUnknownSeconds: number;
  readonly readyFalseSeconds: number;
}

export interface ClusterApi {
  readonly kinds: Record<CoreKind | "ClusterResourceSet", Kind>;
  reference(kind: Kind, name: string, namespace: string): Data;
  /** The fields of a MachineDeployment's spec that hold its strategy. */
  rollout(strategy: Data): Data;
  /** The fields of a Machine's spec that bound its drain. */
  drain(seconds: number): Data;
  /** The fields of a MachineHealthCheck's spec that say what is unhealthy and when to give up healing. */
  healthCheck(check: HealthCheck): Data;
}

const coreKinds = ["Cluster", "MachineDeployment", "MachineHealthCheck", "MachineSet", "Machine"] as const;
type CoreKind = (typeof coreKinds)[number];

function kindsAt(version: string): ClusterApi["kinds"] {
  const core = coreKinds.map((kind) => [kind, { apiVersion: `cluster.x-k8s.io/${version}`, kind }]);
  return {
    ...(Object.fromEntries(core) as Record<CoreKind, Kind>),
    ClusterResourceSet: { apiVersion: `addons.cluster.x-k8s.io/${version}`, kind: "ClusterResourceSet" },
  };
}

const notReady = (check: HealthCheck, timeout: (seconds: number) => Data) => [
  { type: "Ready", status: "Unknown", ...timeout(check.readyUnknownSeconds) },
  { type: "Ready", status: "False", ...timeout(check.readyFalseSeconds) },
];

export const clusterApis: Record<"v1beta1" | "v1beta2", ClusterApi> = {
  v1beta1: {
    kinds: kindsAt("v1beta1"),
    reference: ({ apiVersion, kind }, name, namespace) => ({ apiVersion, kind, name, namespace }),
    rollout: (strategy) => ({ strategy }),
    drain: (seconds) => ({ nodeDrainTimeout: formatDuration(seconds) }),
    healthCheck: (check) => ({
      maxUnhealthy: check.maxUnhealthy,
      nodeStartupTimeout: formatDuration(check.startupSeconds),
      unhealthyConditions: notReady(check, (seconds) => ({ timeout: formatDuration(seconds) })),
    }),
  },
  v1beta2: {
    kinds: kindsAt("v1beta2"),
    reference: (kind, name) => ({ apiGroup: groupOf(kind), kind: kind.kind, name }),
    rollout: (strategy) => ({ rollout: { strategy } }),
    drain: (seconds) => ({ deletion: { nodeDrainTimeoutSeconds: seconds } }),
    healthCheck: (check) => ({
      checks: {
        nodeStartupTimeoutSeconds: check.startupSeconds,
        unhealthyNodeConditions: notReady(check, (timeoutSeconds) => ({ timeoutSeconds })),
      },
      remediation: { triggerIf: { unhealthyLessThanOrEqualTo: check.maxUnhealthy } },
    }),
  },
};

export interface KamajiApi {
  readonly kind: Kind;
  /** The JSONPath of the status field that is true once the API server has answered. */
  readonly initialized: string;
}

const kamajiAt = (version: string, initialized: string): KamajiApi => ({
  kind: { apiVersion: `controlplane.cluster.x-k8s.io/${version}`, kind: "KamajiControlPlane" },
  initialized,
});

export const kamajiApis = {
  v1alpha1: kamajiAt("v1alpha1", ".status.initialized"),
  v1alpha2: kamajiAt("v1alpha2", ".status.initialization.controlPlaneInitialized"),
};

const movingKinds = [
  ...Object.values(clusterApis).flatMap((api) => Object.values(api.kinds)),
  ...Object.values(kamajiApis).map((api) => api.kind),
];

/** The same kind under the other API versions that a platform can choose. */
export function otherVersionsOf({ apiVersion, kind }: Kind): Kind[] {
  return movingKinds.filter((other) => other.kind === kind && other.apiVersion !== apiVersion);
}
