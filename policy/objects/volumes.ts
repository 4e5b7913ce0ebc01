/** Goldens and boot disks, which are both DataVolumes: one an object, the other a template inside a VM's. */
import type Big from "big.js";
import type { ClaimRequest, DataVolumeSource } from "../../components/base/kubernetes/groups/cdi";
import type { KubevirtMachineTemplate } from "../../components/base/kubernetes/groups/infrastructure";
import type { DataVolumeTemplate, Disk } from "../../components/base/kubernetes/groups/kubevirt";
import { keys } from "../../components/base/kubernetes/names";
import { digText } from "../../components/base/values/data";
import { type Flavour, parseDiskImageUrl, parseGoldenName } from "../../components/model/talos/flavour";
import { parseJson } from "./documents";
import type { Field } from "./field";
import { anyVersion, type KubeObject } from "./object";

/** The two strings of a flavour as they were found, which may be malformed. */
export interface FoundFlavour {
  readonly schematicID: string;
  readonly version: string;
  /** Where it was found, for messages. */
  readonly origin: string;
}

/** What a DataVolume and the template of one have in common. */
type VolumeFields = Partial<DataVolumeTemplate>;

export class Volume {
  constructor(
    readonly field: Field<VolumeFields>,
    private readonly holder: KubeObject,
  ) {}

  annotation(key: string): Field {
    return this.field.at("metadata", "annotations", key);
  }

  private get claim(): Field<ClaimRequest> {
    const pvc = this.field.at("spec", "pvc");
    return pvc.isSet ? pvc : this.field.at("spec", "storage");
  }

  get size(): Big | undefined {
    return this.claim.at("resources", "requests", "storage").size();
  }

  /** Empty for the management cluster's default class. */
  get storageClass(): string {
    return this.claim.at("storageClassName").text() ?? "";
  }

  get source(): Field<DataVolumeSource> {
    return this.field.at("spec", "source");
  }

  /** The claim that it clones directly. */
  get cloned(): { readonly namespace: string; readonly name: string } | undefined {
    const pvc = this.source.at("pvc");
    if (!pvc.value()) return undefined;
    return { namespace: pvc.at("namespace").text() || this.holder.namespace, name: pvc.at("name").text() ?? "" };
  }

  /** The field through which it clones a DataSource or a snapshot, whose content no stack shows. */
  get indirectSource(): Field | undefined {
    return [this.field.at("spec", "sourceRef"), this.source.at("snapshot")].find((field) => field.value());
  }

  get isClone(): boolean {
    return Boolean(this.cloned ?? this.indirectSource);
  }

  /** Every statement of what it holds, the most telling first. */
  get flavours(): FoundFlavour[] {
    const url = this.source.at("http", "url").text()?.split(/[?#]/)[0];
    const annotation = this.annotation(keys.flavour).text();
    const stated = (key: keyof Flavour) => digText(parseJson(annotation!), key) ?? "";
    const found = {
      "import URL": url && parseDiskImageUrl(url),
      [`annotation ${keys.flavour}`]: annotation && { schematicID: stated("schematicID"), version: stated("version") },
      name: this.field.raw === this.holder.raw && parseGoldenName(this.holder.name),
      "golden's name": this.cloned && parseGoldenName(this.cloned.name),
    };
    return Object.entries(found).flatMap(([origin, flavour]) =>
      flavour ? [{ schematicID: flavour.schematicID, version: flavour.version, origin }] : [],
    );
  }
}

const vmSpec = (template: KubeObject<KubevirtMachineTemplate>) =>
  template.at("spec", "template", "spec").at("virtualMachineTemplate", "spec");

/** Every DataVolume that an object is or would make. */
export function volumesOf(object: KubeObject): Volume[] {
  if (object.is(anyVersion.DataVolume)) return [new Volume(object, object)];
  if (!object.is(anyVersion.KubevirtMachineTemplate)) return [];
  return vmSpec(object)
    .at("dataVolumeTemplates")
    .items()
    .map((field) => new Volume(field, object));
}

/** The disk that a KubeVirt worker boots from. Other substrates, and a Patch with no spec, have none to judge. */
export function bootDiskOf(template: KubeObject): Volume | undefined {
  if (!template.is(anyVersion.KubevirtMachineTemplate)) return undefined;
  const volumes = volumesOf(template);
  if (volumes.length < 2) return volumes[0];

  const vm = vmSpec(template).at("template", "spec");
  const order = (disk: Field<Disk>) => Number(disk.at("bootOrder").text() ?? Number.MAX_SAFE_INTEGER);
  const disks = vm.at("domain", "devices", "disks").items();
  const first = disks
    .toSorted((a, b) => order(a) - order(b))[0]
    ?.at("name")
    .text();
  const attached = vm.at("volumes").items();
  const name = attached
    .find((volume) => volume.at("name").text() === first)
    ?.at("dataVolume", "name")
    .text();
  return volumes.find(({ field }) => field.at("metadata", "name").text() === name) ?? volumes[0];
}

/** A DataVolume as a golden, if anything about it says that it holds Talos. */
export function asGolden(object: KubeObject): Volume | undefined {
  if (!object.is(anyVersion.DataVolume) || object.leavesSpecAlone) return undefined;
  const volume = new Volume(object, object);
  return object.metadata.at("labels", keys.golden).isSet || volume.flavours.length > 0 ? volume : undefined;
}

/** The golden that an object is, or the boot disk that it declares. */
export const talosVolumeOf = (object: KubeObject): Volume | undefined => asGolden(object) ?? bootDiskOf(object);

export const talosVolumeKinds = [anyVersion.DataVolume, anyVersion.KubevirtMachineTemplate];
