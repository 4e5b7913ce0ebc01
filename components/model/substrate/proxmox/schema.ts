/**
 * The schema requires no field. `checks.ts` reports what is missing, so that one bad value does not hide the other
 * faults of its map.
 */
import * as z from "zod";
import * as field from "../../../base/checks/fields";
import { show } from "../../../base/checks/problems";
import { addressSpan, isIPv4 } from "./addresses";

const optionalText = (rule: field.TextRule) => field.text(field.orEmpty(rule)).optional();

const identifier = (what: string) =>
  field.matching(/^\w[\w.-]{0,127}$/, `the name of ${what}. Use letters, digits, hyphens, dots and underscores`);

const addresses: field.TextRule = (value) =>
  addressSpan(value)
    ? undefined
    : `${show(value)} is not a set of IPv4 addresses. Write it like 10.0.0.10-10.0.0.50 or 10.0.0.64/26.`;

const gateway: field.TextRule = (value) =>
  isIPv4(value) ? undefined : `${show(value)} is not an IPv4 address. Write it like 10.0.0.1.`;

const tag = field.matching(/^\w[\w+.-]{0,127}$/, "a Proxmox tag. Use letters, digits and the signs _ - + .");

const dnsServers = z.array(field.text(field.ipAddress)).default([]);

const nodes = z.array(field.text(identifier("a Proxmox node"))).default([]);

const credentialsSecretName = optionalText(field.objectName).describe(
  "Required. A Secret in the tenant's namespace with the keys url, token_id, token_secret and region.",
);

const storageClass = z.strictObject({
  name: field.text(field.objectName).describe("The name of the StorageClass."),
  storage: field.text(identifier("a Proxmox storage")).describe("The Proxmox storage that holds its volumes."),
  fstype: z.enum(["ext4", "xfs"]).default("ext4").describe("The file system that its volumes get."),
  ssd: z.boolean().default(false).describe("Present the disks as SSDs, with discard."),
  reclaimPolicy: z.enum(["Delete", "Retain"]).default("Delete").describe("What becomes of a released volume."),
});

export const proxmoxClusterSchema = z.strictObject({
  ipv4Config: z
    .strictObject({
      addresses: z
        .array(field.text(addresses))
        .default([])
        .describe("Required. Ranges or CIDRs for the workers, outside any DHCP range."),
      gateway: optionalText(gateway).describe("Required. The workers' gateway."),
      prefix: z.int().min(1).max(32).default(24).describe("The prefix length of their network."),
    })
    .prefault({})
    .describe("The workers' addresses. The provider has no DHCP mode."),
  dnsServers: dnsServers.describe("Required. The workers' DNS servers, as addresses."),
  allowedNodes: nodes.describe("The hypervisor nodes that may run workers. By default all."),
  insecure: z
    .boolean()
    .default(false)
    .describe("Let the cloud controller and the CSI driver accept any certificate from Proxmox."),
  ccm: z
    .strictObject({ credentialsSecretName })
    .prefault({})
    .describe("The settings of the cloud controller, which tells Kubernetes about each VM."),
  csi: z
    .strictObject({
      enabled: z.boolean().default(true).describe("Offer Proxmox volumes inside the tenant."),
      credentialsSecretName,
      storageClasses: z
        .array(storageClass)
        .default([])
        .describe(
          "The StorageClasses inside the tenant. The default one is that which the tenant's `storageClass` names, or else the first.",
        ),
    })
    .prefault({})
    .describe("The settings of the CSI driver, which makes volumes on Proxmox storage."),
});

const vlan = z.int().min(1).max(4094).optional();
const mtu = z.int().min(1).max(65520).optional();

/** The keys of an item of a pool's `networks`. */
export const proxmoxNetworkFields = {
  bridge: optionalText(identifier("a bridge")).describe("On Proxmox: the bridge to attach the VM to."),
  vlan: vlan.describe("On Proxmox: the VLAN that the link is tagged with."),
  mtu: mtu.describe("On Proxmox: the link's MTU. Give 1280 or more, or 1 for the bridge's."),
  addressPool: z
    .strictObject({
      name: field.text(field.objectName).describe("The pool's name."),
      kind: z
        .enum(["InClusterIPPool", "GlobalInClusterIPPool"])
        .default("InClusterIPPool")
        .describe("Whether it is in the tenant's namespace or belongs to the whole cluster."),
    })
    .optional()
    .describe("On Proxmox: the existing IPAM pool that gives each worker its address there."),
};

export const proxmoxPoolSchema = z.strictObject({
  templateTags: z.array(field.text(tag)).default([]).describe("Required. Every tag of the VM template, and no other."),
  templateDiskSize: field
    .optionalAmount(field.bytes)
    .describe("The size of the VM template's disk, for the checks and the autoscaler. It resizes nothing."),
  network: z
    .strictObject({
      bridge: optionalText(identifier("a bridge")).describe("Required. The bridge of the VM's network device."),
      vlan: vlan.describe("The VLAN that the device is tagged with."),
      mtu: mtu.describe("The device's MTU. Give 1280 or more, or 1 for the bridge's."),
    })
    .prefault({})
    .describe("The VM's network device."),
  dnsServers: dnsServers.describe("The DNS servers of this pool's workers. They replace the tenant's."),
  allowedNodes: nodes.describe("The hypervisor nodes that may run this pool's workers. They replace the tenant's."),
  full: z
    .boolean()
    .default(false)
    .describe(
      "Give each worker a full copy of the template. Otherwise it gets a linked clone, which takes almost no space but keeps the template from being deleted.",
    ),
  storage: optionalText(identifier("a Proxmox storage")).describe(
    "Where a full clone goes. By default the template's.",
  ),
  pool: optionalText(identifier("a resource pool")).describe("An existing Proxmox resource pool for the VMs."),
});

export type ProxmoxCluster = z.output<typeof proxmoxClusterSchema>;
export type ProxmoxPool = z.output<typeof proxmoxPoolSchema>;

export const clusterSettings = ({ proxmox }: { readonly proxmox?: ProxmoxCluster }): ProxmoxCluster =>
  proxmox ?? proxmoxClusterSchema.parse({});
