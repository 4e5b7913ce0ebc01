/** The kinds of the infrastructure providers, picked from all known kinds by the names that Cluster API prescribes. */
import type { KindName, Named } from "../../base/kubernetes/kinds";
import type { Merged } from "../../base/kubernetes/merged";

type WithoutTemplate<Name> = Name extends `${infer Rest}Template` ? Rest : never;

export type ClusterKindName = Exclude<Extract<KindName, `${string}Cluster`>, "Cluster">;
export type MachineTemplateKindName = Extract<KindName, `${string}MachineTemplate`>;
export type MachineKindName = WithoutTemplate<MachineTemplateKindName>;

/** Each of these three has the fields of every substrate's kind. */
export type InfrastructureCluster = Merged<Named<ClusterKindName>>;
export type InfrastructureMachineTemplate = Merged<Named<MachineTemplateKindName>>;
export type InfrastructureMachine = Merged<Named<MachineKindName>>;
