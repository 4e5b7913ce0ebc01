import * as z from "zod";
import { caution } from "../../base/checks/cautions";
import * as field from "../../base/checks/fields";
import { show } from "../../base/checks/problems";
import { alsoSpelt } from "../../base/checks/spellings";
import { maintenanceSchema } from "../maintenance/schema";
import { ringsSchema } from "../rollout/schema";
import { patchesSchema } from "../patches/schema";
import { shardsSchema } from "../shards/schema";
import { airGapSchema } from "./air-gap";
import { customAddonsSchema } from "./custom-addons";
import { controlPlaneDefaults } from "./control-plane-schema";
import { endDatesSchema, minorRule } from "./end-dates";
import { imagesSchema } from "./images";
import { outboundFields } from "./outbound";
import { registriesSchema } from "./registries";
import { registryDocuments } from "./registry-spellings";

const optionalName = (purpose: string, rule = field.dnsName) => field.optionalText(rule).describe(purpose);

const namespace = field.cautioned(
  field.dnsName,
  caution("kubernetes-name", (name) =>
    name.includes(".")
      ? `${show(name)} has a dot, which no namespace has. Give the namespace's name alone.`
      : undefined,
  ),
);

/** What Cozystack sets per namespace, and a tenant may therefore override. */
export const namespaceSettingsSchema = z.strictObject({
  dataStore: optionalName(
    "The Kamaji DataStore that holds the tenant's data. It must be given here or on each tenant.",
  ),
  host: optionalName(
    "The parent domain of tenants' API host names. Without a host, a tenant's API has no ingress.",
    field.hostName,
  ),
  ingressClass: optionalName("The IngressClass for tenants' APIs and proxied hosts. It must allow SSL passthrough."),
  monitoringNamespace: optionalName(
    "The namespace of the monitoring stack that the monitoring agents write to.",
    namespace,
  ),
});

const ratio = (usual: number, resource: string) =>
  z.number().min(1).max(1000).default(usual).describe(`A ${resource} limit is divided by this to give the request.`);

const spreadConstraint = z.strictObject({
  maxSkew: field.count(1).describe("The largest difference in workers between two domains."),
  topologyKey: field.text(field.oneLine).describe("The node label that names a domain."),
  whenUnsatisfiable: z.enum(["DoNotSchedule", "ScheduleAnyway"]).describe("What to do when the skew cannot be kept."),
  minDomains: field
    .count(1)
    .optional()
    .describe("The least number of domains to spread over. It needs `whenUnsatisfiable: DoNotSchedule`."),
  matchLabelKeys: z
    .array(field.text(field.oneLine))
    .optional()
    .describe("The keys of pod labels. Only the VMs that have the same values for them are counted together."),
  nodeAffinityPolicy: z
    .enum(["Honor", "Ignore"])
    .optional()
    .describe("With `Honor`, only the nodes that match a VM's node selector and affinity are counted."),
  nodeTaintsPolicy: z
    .enum(["Honor", "Ignore"])
    .optional()
    .describe("With `Honor`, the nodes that have a taint which a VM does not tolerate are not counted."),
});

const wait = (usual: string, purpose: string) => field.text(field.duration).default(usual).describe(purpose);

export const platformSchema = z.strictObject({
  profile: z
    .enum(["cozystack", "generic"])
    .default("cozystack")
    .describe("The kind of management cluster. With `generic`, nothing is created that only Cozystack understands."),
  clusterApiVersion: z
    .enum(["v1beta1", "v1beta2"])
    .optional()
    .describe("The Cluster API version to write. By default v1beta1 on `cozystack` and v1beta2 on `generic`."),
  kamajiApiVersion: z
    .enum(["v1alpha1", "v1alpha2"])
    .optional()
    .describe("The KamajiControlPlane version to write. By default v1alpha1 on `cozystack` and v1alpha2 on `generic`."),
  ...namespaceSettingsSchema.shape,
  defaultClass: field.optionalText(field.labelName).describe("The class of every tenant that names none."),
  clusterDomain: field
    .text(field.hostName)
    .optional()
    .describe("The management cluster's DNS domain. By default cozy.local on `cozystack`, else cluster.local."),
  resolver: field
    .text(field.ipAddress)
    .optional()
    .describe("The DNS server of workers. By default the address of the Service kube-system/kube-dns."),
  tenantMTU: z
    .int()
    .min(1280)
    .max(65520)
    .optional()
    .describe(
      "Cilium's MTU in tenants whose VMs are on the management cluster's pod network. Give 50 less than that network's MTU. " +
        "By default 1350 on `cozystack`; otherwise Cilium detects one.",
    ),
  createNamespaces: z.boolean().default(false).describe("Create missing namespaces. They are never deleted."),
  protectPools: z
    .boolean()
    .default(false)
    .describe("Refuse to delete a pool that has workers. To delete one, first apply `maxReplicas: 0` to empty it."),
  storageClasses: z
    .array(field.text(field.dnsName))
    .default([])
    .describe("The management cluster's StorageClasses that are offered inside tenants."),
  oidc: z
    .strictObject({ rootHost: field.text(field.hostName).describe("The domain under which Keycloak runs.") })
    .optional()
    .describe("Set this if the platform has Cozystack's Keycloak. A tenant's `oidc.mode: System` needs it."),
  topologySpreadConstraints: z
    .array(spreadConstraint)
    .default([])
    .describe("How each tenant's worker VMs are spread over the management cluster's nodes."),
  allocationRatios: z
    .strictObject({ cpu: ratio(10, "CPU"), memory: ratio(1, "memory"), ephemeralStorage: ratio(40, "storage") })
    .prefault({})
    .describe("How far resources are overcommitted, as the ratio of a container's limit to its request."),
  instanceTypes: z
    .record(
      field.text(field.dnsName),
      z.strictObject({
        cpu: field.count(1).describe("The number of guest CPUs."),
        memory: field.textOrNumber(field.bytes).describe("The guest memory."),
      }),
    )
    .default({})
    .describe("The sizes of KubeVirt instance types, by name. They add to the built-in table, and override it."),
  versions: z
    .record(field.text(minorRule("kubernetes", "v1.35")), field.text(field.kubernetesVersion))
    .default({})
    .describe("The patch version for each Kubernetes minor. It adds to the built-in table, and overrides it."),
  endDates: endDatesSchema.prefault({}).describe("When versions lose support. Only `status` and `plan` read it."),
  workerDefaults: z
    .strictObject({
      clone: z
        .boolean()
        .optional()
        .describe("Clone a golden image of the catalog, if one fits the pool. By default true if there is a catalog."),
      imageFactoryURL: field
        .text(field.orEmpty(field.httpUrl))
        .optional()
        .describe("The Image Factory from which a new pool imports its boot disks."),
      installerRepository: field
        .text(field.orEmpty(field.repository))
        .optional()
        .describe("The repository from which a new pool pulls Talos's installer image."),
    })
    .prefault({})
    .describe("The defaults for new pools. A pool keeps the copy that it was created with, which is called its stamp."),
  registries: alsoSpelt(
    registriesSchema.prefault({}).describe("Registry mirrors and their TLS settings, for every worker."),
    registryDocuments,
  ),
  ...outboundFields,
  talos: z
    .strictObject({ patches: patchesSchema })
    .optional()
    .describe("Changes to the Talos machine config of every worker in the fleet."),
  airGap: airGapSchema
    .optional()
    .describe("Takes every image, chart and disk image from your own servers. Setting it replaces every worker."),
  ...controlPlaneDefaults,
  images: imagesSchema.prefault({}).describe("Replacements for the built-in images, for every tenant."),
  addons: z
    .strictObject({ custom: customAddonsSchema.describe("Your own Helm charts, each under a name that you choose.") })
    .optional()
    .describe("What is installed inside every tenant, unless the tenant turns it off."),
  rings: ringsSchema,
  maintenance: maintenanceSchema
    .optional()
    .describe("When `up` and `rollout` may disturb tenants. It changes no object."),
  shards: shardsSchema
    .prefault({})
    .describe("Spreads the tenants of a fleet over many stacks, which are called shards. It changes no object."),
  timeouts: z
    .strictObject({
      goldenImport: wait("30m", "How long a pool waits for the import of a golden image that it is about to use."),
      controlPlane: wait("15m", "How long a new control plane, or its certificates, may take."),
      teardown: wait("2m", "How long each step of a tenant's teardown waits."),
      hibernationDrain: wait("5m", "How long hibernation lets workers drain before it stops them anyway."),
    })
    .prefault({})
    .describe("How long an update waits for imports, control planes, teardowns and drains."),
});

export type PlatformSettings = z.output<typeof platformSchema>;
