/** The keys of a pool that describe its VMs. */
import * as z from "zod";
import { caution } from "../../base/checks/cautions";
import * as field from "../../base/checks/fields";
import { presenceMatters } from "../../base/checks/normalise";
import { show } from "../../base/checks/problems";
import { refusedKeys } from "../../base/checks/shape";
import { alsoSpelt, earlierKey } from "../../base/checks/spellings";
import { isIPv4Range } from "../../base/values/network";
import { misplacedPlacementKeys, placementFields, shortSelector } from "../platform/placement";
import { architectures, schematicIdProblem, talosVersionProblem } from "../talos/flavour";
import { misplacedAlias } from "../talos/schema";
import { extraDiskSchema } from "./extra-disks";
import { proxmoxNetworkFields } from "./proxmox/schema";

const flavour = {
  version: field
    .optionalText(talosVersionProblem)
    .describe("The Talos version of the boot disk. It takes the place of `talos.version`."),
  schematicID: field
    .optionalText(schematicIdProblem)
    .describe("The schematic of the boot disk. It takes the place of `talos.schematicID`."),
  arch: z.enum(architectures).optional().describe("The CPU architecture. By default amd64."),
};

const builtin = z
  .strictObject({ ...flavour, revision: field.count(1).optional().describe("The golden's revision. By default 1.") })
  .register(refusedKeys, misplacedAlias)
  .register(presenceMatters);

const factory = z
  .strictObject({
    ...flavour,
    imageFactoryURL: field
      .optionalText(field.httpUrl)
      .describe("The Image Factory that the disk is imported from. It takes the place of `talos.imageFactoryURL`."),
  })
  .register(refusedKeys, misplacedAlias)
  .register(presenceMatters);

const osImage = z
  .strictObject({
    builtin: builtin.optional().describe("Clone a golden of the catalog. `{}` takes the flavour from `talos`."),
    factory: factory.optional().describe("Import each worker's disk over HTTP. `{}` takes the flavour from `talos`."),
  })
  .register(refusedKeys, misplacedAlias);

const deviceName = field.cautioned(
  field.matching(/^[a-z0-9.-]{1,200}\/[\w.-]{1,63}$/, "a device name. Write it like nvidia.com/AD102GL_L40S"),
  caution("kubernetes-name", (name) =>
    field.labelKey(name) || /^requests\.|kubernetes\.io\//.test(name)
      ? `${show(name)} is not a name under which a node can offer a device. Write it like nvidia.com/AD102GL_L40S.`
      : undefined,
  ),
);

const gpu = z.strictObject({
  name: field.text(deviceName).describe("The device's resource name on the management cluster."),
});

const attachmentName: field.TextRule = (value) => {
  const [name = "", namespace = "default", ...rest] = value.split("/").reverse();
  return rest.length > 0 || field.objectName(name) || field.dnsLabel(namespace)
    ? `${show(value)} is not the name of a NetworkAttachmentDefinition. Write it like storage or tenant-acme/storage.`
    : undefined;
};

const subnet: field.TextRule = (value) =>
  isIPv4Range(value) ? undefined : `${show(value)} is not an IPv4 range. Write it like 192.168.50.0/24.`;

const network = z.strictObject({
  name: field
    .optionalText(attachmentName)
    .describe("On KubeVirt: a NetworkAttachmentDefinition of the tenant's namespace, or `namespace/name`."),
  subnet: field
    .optionalText(subnet)
    .describe("On KubeVirt: the range from which its DHCP gives addresses. Without one, the worker takes none."),
  ...proxmoxNetworkFields,
});

const placement = z
  .strictObject({
    ...placementFields,
    zone: field
      .optionalText(field.labelName)
      .describe("The zone that the VMs run in, and that their Nodes are labelled with. On Proxmox, a node's name."),
  })
  .register(refusedKeys, misplacedPlacementKeys);

/** A VM's size, its boot disk and its place. */
export const vmFields = {
  instanceType: field.optionalText(field.objectName).describe("The KubeVirt instance type. By default u1.medium."),
  resources: z
    .strictObject({
      cpu: field.optionalAmount(field.cores).describe("The number of CPUs that the worker has."),
      memory: field.optionalAmount(field.bytes).describe("The memory that the worker has."),
    })
    .prefault({})
    .describe("The VM's size. If both keys are set, they take the place of `instanceType`."),
  podCpuLimit: field.optionalAmount(field.coresOrZero).describe("The CPU limit of the pod that runs the VM."),
  podCpuRequest: field.optionalAmount(field.coresOrZero).describe("The CPU request of the pod that runs the VM."),
  diskSize: alsoSpelt(
    field.textOrNumber(field.bytes).default("20Gi").describe("The size of the boot disk."),
    earlierKey(["ephemeralStorage"], ["diskSize"]),
  ),
  storageClass: field
    .optionalText(field.objectName)
    .describe("The boot disk's StorageClass. By default the cluster's."),
  osImage: osImage.optional().describe("Where the boot disk comes from. By default what was stamped on the pool."),
  image: osImage.optional().describe("Another name for `osImage`."),
  placement: alsoSpelt(
    placement.prefault({}).describe("Which nodes of the management cluster, or of Proxmox, run the VMs."),
    shortSelector,
  ),
};

/** What else is attached to it. */
export const deviceFields = {
  disks: z
    .array(extraDiskSchema)
    .max(16)
    .default([])
    .describe("Blank disks that each worker gets beside its boot disk. They are deleted with the worker."),
  networks: z
    .array(network)
    .max(8)
    .default([])
    .describe("More networks that each worker joins. In order, they become eth1, eth2 and so on."),
  gpus: z.array(gpu).default([]).describe("The GPUs passed to each worker."),
  logSerialConsole: z
    .boolean()
    .default(false)
    .describe("Keep a log of the VM's serial console, which is the only place where a stalled boot shows."),
};
