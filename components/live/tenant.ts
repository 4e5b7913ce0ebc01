/**
 * A running tenant, its pools, their MachineSets and Machines, and each Machine's Node. They read the same at every API
 * version. Each link is followed when it is used, so a view needs to load only the kinds on the way.
 */
import type { Condition } from "../base/kubernetes/common";
import type { Address, LiveObject } from "../base/kubernetes/live-object";
import type { ClusterRef } from "../base/kubernetes/manifest";
import { keys } from "../base/kubernetes/names";
import { disksOf } from "../model/substrate";
import type { MachineKindName } from "../model/substrate/kinds";
import type { LoadedObjects } from "./loaded";
import { conditionOf, type Found, recordedGolden, type Reference, referenceIn, templatesOf } from "./objects";

export class LiveTenant {
  constructor(
    private readonly view: LoadedObjects,
    readonly ref: ClusterRef,
  ) {}

  get cluster(): Found<"Cluster"> | undefined {
    return this.view.find("Cluster", this.ref);
  }

  /** Undefined too if the Cluster's control plane is not Kamaji's. */
  get controlPlane(): Found<"KamajiControlPlane"> | undefined {
    const { cluster } = this;
    const reference = cluster && referenceIn(cluster, cluster.spec?.controlPlaneRef);
    return reference?.kind === "KamajiControlPlane" ? this.view.find(reference.kind, reference) : undefined;
  }

  get pools(): LivePool[] {
    return this.view.of(this.ref, "MachineDeployment").map((deployment) => new LivePool(this.view, deployment));
  }

  /** Those of no pool too. */
  get machines(): LiveMachine[] {
    return this.view.of(this.ref, "Machine").map((machine) => new LiveMachine(this.view, machine));
  }
}

/** `current` includes the old workers of a roll. */
export type WorkerCounts = Record<"desired" | "current" | "ready" | "available" | "upToDate", number>;

export const workersOf = ({ spec, status }: Found<"MachineDeployment">): WorkerCounts => ({
  desired: spec?.replicas ?? 0,
  current: status?.replicas ?? 0,
  ready: status?.readyReplicas ?? 0,
  available: status?.availableReplicas ?? 0,
  upToDate: status?.upToDateReplicas ?? status?.updatedReplicas ?? 0,
});

/** A pool's name within its tenant. One that talos-fleet did not make goes by its MachineDeployment's. */
export const poolNameOf = ({ metadata }: LiveObject): string => metadata.labels?.[keys.pool] ?? metadata.name;

export class LivePool {
  constructor(
    private readonly view: LoadedObjects,
    readonly deployment: Found<"MachineDeployment">,
  ) {}

  get name(): string {
    return poolNameOf(this.deployment);
  }

  get workers(): WorkerCounts {
    return workersOf(this.deployment);
  }

  /** The present one, and any that earlier rolls have left. */
  get sets(): readonly Found<"MachineSet">[] {
    return this.view.madeFor(this.deployment.metadata, "MachineSet");
  }

  /** Those that are being deleted too. */
  get machines(): LiveMachine[] {
    return this.view.madeFor(this.deployment.metadata, "Machine").map((machine) => new LiveMachine(this.view, machine));
  }

  /** The templates that new workers are made from. They need not exist. */
  get templates(): { machine?: Reference; config?: Reference } {
    return templatesOf(this.deployment);
  }

  /** The golden that its machine template clones, or else the one that the MachineDeployment has on record. */
  get golden(): Address | undefined {
    const template = this.view.follow(this.templates.machine);
    const cloned = template && disksOf(template).find(({ source }) => source)?.source;
    return cloned ?? recordedGolden(this.deployment);
  }
}

/** A Node lives in the tenant. This is what its Machine reports of it. */
export interface LiveNode {
  readonly name?: string;
  readonly ready: boolean;
  /** The condition that `ready` comes from. */
  readonly readiness?: Condition;
}

export class LiveMachine {
  constructor(
    private readonly view: LoadedObjects,
    readonly object: Found<"Machine">,
  ) {}

  get name(): string {
    return this.object.metadata.name;
  }

  /** Whether it is being deleted. */
  get leaving(): boolean {
    return Boolean(this.object.metadata.deletionTimestamp);
  }

  get set(): Found<"MachineSet"> | undefined {
    const { namespace, ownerReferences = [] } = this.object.metadata;
    return ownerReferences.map(({ name }) => this.view.find("MachineSet", { namespace, name })).find(Boolean);
  }

  /** The substrate's own object for it, such as a KubevirtMachine. */
  get vm(): Found<MachineKindName> | undefined {
    const reference = referenceIn(this.object, this.object.spec?.infrastructureRef);
    return this.view.follow(reference) as Found<MachineKindName> | undefined;
  }

  /** The bootstrap provider's object for it, such as a TalosConfig. */
  get config(): Reference | undefined {
    return referenceIn(this.object, this.object.spec?.bootstrap?.configRef);
  }

  /** Whether its VM has come up. */
  get started(): boolean {
    const { status } = this.object;
    return (status?.infrastructureReady ?? status?.initialization?.infrastructureProvisioned) === true;
  }

  /** Undefined until it has joined. */
  get node(): LiveNode | undefined {
    const reference = this.object.status?.nodeRef;
    const readiness = conditionOf(this.object, "NodeReady", "NodeHealthy");
    return reference && { name: reference.name, ready: readiness?.status === "True", readiness };
  }
}
