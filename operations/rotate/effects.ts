/** What a rotation restarts and rolls. */
import { deploymentName, tenantId } from "../../components/base/kubernetes/names";
import type { LivePool } from "../../components/live/tenant";
import type { Tenant } from "../../components/model/tenant/resolve";
import { counted } from "../common/outcome";
import type { Rotation } from "./rotation";

export interface Effects extends Rotation {
  readonly tenant: string;
  /** Whether it finishes a rotation that was begun earlier. */
  readonly resumed: boolean;
  readonly restarts: readonly string[];
  readonly rolls: readonly { readonly pool: string; readonly workers: readonly string[] }[];
  readonly steps: readonly string[];
  readonly warnings: readonly string[];
}

function stepsOf({ token, generation, revokeNow }: Rotation): string[] {
  if (token === "talos-token") {
    return [
      `Make generation ${generation}. The signer, which issues workers' Talos certificates, accepts only one token, so the old one stops working as it restarts.`,
      "Wait for the roll. Until it is replaced, an old worker runs on but cannot get a new Talos API certificate.",
    ];
  }
  if (!revokeNow) {
    return [
      `Add generation ${generation} beside the old token, which stays valid.`,
      "Wait until every worker has been replaced by one with the new token.",
      "Revoke the old token, and wait until that has reached the tenant's API server.",
    ];
  }
  return [
    `Add generation ${generation} and revoke every earlier one together. Workers that have joined run on, and one that is still joining fails and is replaced.`,
    "Wait until that has reached the tenant's API server. The roll goes on afterwards.",
  ];
}

/** @param pending The tenant's other changes that have not been applied. */
export function effectsOf(
  { controlPlane: { cluster, settings }, pools, paused }: Tenant,
  { rotation, resumed }: { rotation: Rotation; resumed: boolean },
  running: readonly LivePool[],
  pending: readonly string[],
): Effects {
  const own = new Map(pools.map(({ name }) => [deploymentName(cluster, name), name]));
  const orderly = rotation.token === "bootstrap-token" && !rotation.revokeNow;
  const foreign = running.map(({ deployment }) => deployment.metadata.name).filter((name) => !own.has(name));
  return {
    tenant: tenantId(cluster),
    ...rotation,
    resumed,
    restarts:
      rotation.token === "talos-token" ? [`the control plane's ${counted(settings.controlPlane.replicas, "pod")}`] : [],
    rolls: running.flatMap(({ deployment, machines }) => {
      const pool = own.get(deployment.metadata.name);
      return pool ? [{ pool, workers: machines.map(({ name }) => name) }] : [];
    }),
    steps: stepsOf(rotation),
    warnings: [
      ...foreign.map(
        (name) =>
          `MachineDeployment ${name} is not in this fleet. Until its owner moves it to the new token, ` +
          (orderly ? "the old one is not revoked." : "its new workers cannot join."),
      ),
      ...(paused ? ["The tenant is paused. That holds back rollouts, but not this rotation."] : []),
      ...(pending.length > 0 ? [`These pending changes to the tenant are applied too: ${pending.join(", ")}.`] : []),
    ],
  };
}
