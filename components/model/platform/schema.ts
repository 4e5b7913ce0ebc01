import * as z from "zod";
import * as field from "../../base/checks/fields";
import { show } from "../../base/checks/problems";
import { shardsSchema } from "../shards/schema";
import { minorOf, parseVersion } from "../../base/values/version";
import { airGapSchema } from "./air-gap";
import { imagesSchema } from "./images";
import { registriesSchema } from "./registries";

const optionalName = (purpose: string) => field.text(field.orEmpty(field.dnsName)).optional().describe(purpose);

/** What Cozystack sets per namespace, and a tenant may therefore override. */
export const namespaceSettingsSchema = z.strictObject({
  dataStore: optionalName("The Kamaji DataStore that holds the tenant's data. Required here or on each tenant."),
  host: optionalName("The parent domain of tenants' API host names. Without a host, a tenant's API has no ingress."),
  ingressClass: optionalName("The IngressClass for tenants' APIs and proxied hosts. It must allow SSL passthrough."),
  monitoringNamespace: optionalName("The namespace of the monitoring stack that the monitoring agents write to."),
});

const ratio = (usual: number, resource: string) =>
  z.number().min(1).max(1000).default(usual).describe(`A ${resource} limit is divided by this to give the request.`);

const minor: field.TextRule = (value) =>
  minorOf(value).replace("v", "") === value.replace("v", "") && parseVersion(value)
    ? undefined
    : `${show(value)} is not a Kubernetes minor. Write it like v1.35.`;

const spreadConstraint = z.strictObject({
  maxSkew: field.count(1).describe("The largest difference in workers between two domains."),
  topologyKey: field.text(field.oneLine).describe("The node label that names a domain."),
  whenUnsatisfiable: z.enum(["DoNotSchedule", "ScheduleAnyway"]).describe("What to do when the skew cannot be kept."),
  minDomains: field.count(1).optional().describe("As in Kubernetes."),
  matchLabelKeys: z.array(field.text(field.oneLine)).optional().describe("As in Kubernetes."),
  nodeAffinityPolicy: z.enum(["Honor", "Ignore"]).optional().describe("As in Kubernetes."),
  nodeTaintsPolicy: z.enum(["Honor", "Ignore"]).optional().describe("As in Kubernetes."),
});

const wait = (usual: string, purpose: string) => field.text(field.duration).default(usual).describe(purpose);

export const platformSchema = z.strictObject({
  profile: z
    .enum(["cozystack", "generic"])
    .default("cozystack")
    .describe("The kind of management cluster. `generic` emits nothing that only Cozystack understands."),
  clusterApiVersion: z
    .enum(["v1beta1", "v1beta2"])
    .optional()
    .describe("The Cluster API version to write. By default v1beta1 on `cozystack` and v1beta2 on `generic`."),
  kamajiApiVersion: z
    .enum(["v1alpha1", "v1alpha2"])
    .optional()
    .describe("The KamajiControlPlane version to write. By default v1alpha1 on `cozystack` and v1alpha2 on `generic`."),
  ...namespaceSettingsSchema.shape,
  clusterDomain: field
    .text(field.dnsName)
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
      "Cilium's MTU in tenants whose VMs are on the management cluster's pod network: that network's MTU less 50. " +
        "By default 1350 on `cozystack`; otherwise Cilium detects one.",
    ),
  createNamespaces: z.boolean().default(false).describe("Create missing namespaces. They are never deleted."),
  storageClasses: z
    .array(field.text(field.dnsName))
    .default([])
    .describe("The management cluster's StorageClasses that are offered inside tenants."),
  oidc: z
    .strictObject({ rootHost: field.text(field.dnsName).describe("The domain under which Keycloak runs.") })
    .optional()
    .describe("Present if the platform has OIDC, which a tenant's `oidc.mode: System` needs."),
  topologySpreadConstraints: z
    .array(spreadConstraint)
    .default([])
    .describe("How each tenant's worker VMs are spread over the management cluster's nodes."),
  allocationRatios: z
    .strictObject({ cpu: ratio(10, "CPU"), memory: ratio(1, "memory"), ephemeralStorage: ratio(40, "storage") })
    .prefault({})
    .describe("Overcommit ratios."),
  instanceTypes: z
    .record(
      field.text(field.dnsName),
      z.strictObject({
        cpu: field.count(1).describe("The number of guest CPUs."),
        memory: field.textOrNumber(field.bytes).describe("The guest memory."),
      }),
    )
    .default({})
    .describe("Sizes of KubeVirt instance types by name, over the built-in table."),
  versions: z
    .record(field.text(minor), field.text(field.kubernetesVersion))
    .default({})
    .describe("The patch version for each Kubernetes minor, over the built-in map."),
  workerDefaults: z
    .strictObject({
      clone: z.boolean().optional().describe("Clone a golden when one fits. By default true if there is a catalog."),
      imageFactoryURL: field.text(field.orEmpty(field.httpUrl)).optional().describe("Where boot disks come from."),
      installerRepository: field
        .text(field.orEmpty(field.repository))
        .optional()
        .describe("Where Talos installer images come from."),
    })
    .prefault({})
    .describe("Stamped on a pool when it is created. Changing them leaves existing pools alone."),
  registries: registriesSchema.prefault({}).describe("Registry mirrors and their TLS settings, for every worker."),
  airGap: airGapSchema
    .optional()
    .describe("Takes every image, chart and disk image from your own servers. Setting it replaces every worker."),
  images: imagesSchema.prefault({}).describe("Replacements for the built-in images, for every tenant."),
  shards: shardsSchema.prefault({}).describe("Spreads the tenants of a fleet over many stacks. It changes no object."),
  timeouts: z
    .strictObject({
      goldenImport: wait("30m", "How long a pool that is new to a golden waits for its import."),
      controlPlane: wait("15m", "How long a new control plane, or its certificates, may take."),
      teardown: wait("2m", "How long each step of a tenant's teardown waits."),
    })
    .prefault({})
    .describe("Bounds on waiting."),
});

export type PlatformArgs = z.input<typeof platformSchema>;
export type PlatformSettings = z.output<typeof platformSchema>;
