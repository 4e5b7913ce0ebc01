/** A pool is a MachineDeployment and what it refers to. The fields read here are the same in v1beta1 and v1beta2. */
import type { Kind } from "../../components/base/kubernetes/kind";
import type { Named } from "../../components/base/kubernetes/kinds";
import { withPrefix } from "../../components/base/values/version";
import type { Field } from "./field";
import { cloneOf } from "./goldens";
import { configSources, type ConfigSource, type ConfigTemplate } from "./machine-config";
import { anyVersion, type KubeObject } from "./object";
import type { Stack } from "./stack";
import { bootDiskOf, type FoundFlavour } from "./volumes";

type MachineSpec = NonNullable<Named<"Machine">["spec"]>;
type Reference = MachineSpec["infrastructureRef"];

export class Pool {
  readonly machineSpec: Field<MachineSpec>;
  readonly references: Readonly<Record<"machine" | "config", Field<Reference>>>;

  constructor(
    readonly deployment: KubeObject<Named<"MachineDeployment">>,
    private readonly stack: Stack,
  ) {
    this.machineSpec = deployment.at("spec", "template", "spec");
    this.references = {
      machine: this.machineSpec.at("infrastructureRef"),
      config: this.machineSpec.at("bootstrap", "configRef"),
    };
  }

  /** With the `v` that Cluster API would add. */
  get version(): string | undefined {
    const version = this.machineSpec.at("version").text();
    return version && /^\d/.test(version) ? withPrefix(version) : version;
  }

  get clusterName(): string {
    return this.deployment.at("spec", "clusterName").text() ?? this.machineSpec.at("clusterName").text() ?? "";
  }

  /** What a reference of this pool or of its Cluster names. */
  follow(reference: Field<Reference>): KubeObject | undefined {
    const [kind, name, namespace] = (["kind", "name", "namespace"] as const).map((key) => reference.at(key).text());
    if (!kind || !name) return undefined;
    return this.stack.findNamed(kind, namespace || this.deployment.namespace, name, this.deployment);
  }

  get machineTemplate(): KubeObject | undefined {
    return this.follow(this.references.machine);
  }

  /** Absent for a pool that is not bootstrapped by Talos. */
  get configTemplate(): ConfigTemplate | undefined {
    const template = this.follow(this.references.config);
    return template?.is(anyVersion.TalosConfigTemplate) ? template : undefined;
  }

  get configSources(): ConfigSource[] {
    const template = this.configTemplate;
    return template ? configSources(template) : [];
  }

  /** What its workers boot, as far as the stack shows. */
  get bootFlavour(): FoundFlavour | undefined {
    const template = this.machineTemplate;
    return template && (cloneOf(template, this.stack)?.golden?.flavours[0] ?? bootDiskOf(template)?.flavours[0]);
  }

  /** Absent if another stack owns it. */
  get controlPlane(): KubeObject | undefined {
    const find = <K extends Kind>(kind: K) =>
      this.stack.find(kind, this.deployment.namespace, this.clusterName, this.deployment);
    const reference = find(anyVersion.Cluster)?.at("spec", "controlPlaneRef");
    return reference?.isSet ? this.follow(reference) : find(anyVersion.KamajiControlPlane);
  }
}
