import * as z from "zod";
import * as field from "../../base/checks/fields";
import { show } from "../../base/checks/problems";
import { refusedKeys } from "../../base/checks/shape";
import { healthFields } from "../cluster/schema";
import { sysctlsSchema } from "../kubelet/sysctls";
import { stampSchema } from "../platform/stamp";
import { substratePoolFields } from "../substrate/schema";
import { deviceFields, vmFields } from "../substrate/vm-schema";
import { misplacedAlias, talosSchema } from "../talos/schema";
import { kubeletSchema } from "./kubelet";
import { nodeLabelsSchema } from "./labels";
import { taintSchema } from "./taints";

const kernelModule = z.strictObject({
  name: field
    .text(field.matching(/^[\w-]{1,64}$/, "a module name. Use letters, digits, hyphens and underscores"))
    .describe("The module's name."),
  parameters: z.array(field.text(field.oneLine)).optional().describe("Its parameters, such as `key=value`."),
});

function health(name: keyof typeof healthFields) {
  return field.optionalAmount(healthFields[name][0]).describe("In place of the cluster's.");
}

/** Talos, Kubernetes and other products have these names for a pool's keys. */
const namedElsewhere = Object.fromEntries(
  Object.entries({
    nodeLabels: "labels",
    nodeTaints: "taints",
    maxPods: "kubelet.maxPods",
    nodeSelector: "placement.nodeSelector",
    tolerations: "placement.tolerations",
    zone: "placement.zone",
  }).map(([name, ours]) => [name, `${show(name)} is not a known key. Move it to ${ours}.`]),
);

export const poolSchema = z
  .strictObject({
    minReplicas: field.count().default(0).describe("The autoscaler's lower bound."),
    maxReplicas: field.count().default(10).describe("The autoscaler's upper bound."),
    version: field
      .optionalText(field.kubernetesVersion)
      .describe("The kubelet's minor or patch. By default the cluster's."),
    ...substratePoolFields,
    ...vmFields,
    talos: talosSchema.prefault({}).describe("In place of the cluster's, key by key."),
    roles: z.array(field.text(field.labelName)).default([]).describe("Each gives a node-role.kubernetes.io label."),
    labels: nodeLabelsSchema
      .default({})
      .describe("Labels of the Nodes. Those in the domains that Cluster API copies replace no worker."),
    taints: z.array(taintSchema).default([]).describe("Taints that each Node registers with."),
    sysctls: sysctlsSchema.default({}).describe("Kernel parameters, such as `vm.max_map_count`."),
    disks: deviceFields.disks,
    networks: deviceFields.networks,
    gpus: deviceFields.gpus,
    kernelModules: z
      .array(kernelModule)
      .optional()
      .describe("Modules to load, in order. By default NVIDIA's on a pool with its GPUs; `[]` loads none."),
    logSerialConsole: deviceFields.logSerialConsole,
    kubelet: kubeletSchema.prefault({}).describe("The kubelet's settings. Reservations default to 5% of the VM."),
    maxSurge: field
      .optionalAmount(field.countOrPercent)
      .describe("Extra workers during a roll. By default `maxReplicas`."),
    maxUnavailable: field
      .optionalAmount(field.countOrPercent)
      .describe("Workers that a roll may take away before their replacements are ready. By default 1."),
    drainTimeout: field
      .optionalText(field.duration)
      .describe("How long a worker is drained. By default without limit."),
    maxUnhealthy: health("maxUnhealthy"),
    nodeStartupTimeout: health("nodeStartupTimeout"),
    readyUnknownTimeout: health("readyUnknownTimeout"),
    readyFalseTimeout: health("readyFalseTimeout"),
    maxNodeProvisionTime: health("maxNodeProvisionTime"),
    defaultsGeneration: field.count(1).default(1).describe("Raise it to stamp today's `platform.workerDefaults`."),
    stamp: stampSchema
      .optional()
      .describe("Stands in for the platform's defaults on a pool that comes from elsewhere."),
    templateNames: z
      .strictObject({
        machine: field.text(field.objectName).describe("The live machine template."),
        config: field.text(field.objectName).describe("The live TalosConfigTemplate."),
        fingerprint: field
          .text(field.matching(/^[0-9a-f]{10}$/, "a pool's fingerprint. Give its 10 hex digits"))
          .describe("The pool's fingerprint when it was taken over."),
      })
      .optional()
      .describe("Templates made by something else. They stay in use until an edit changes the pool's fingerprint."),
  })
  .register(refusedKeys, { ...misplacedAlias, ...namedElsewhere });

export const poolNameSchema = field.text(field.dnsLabel);

export type PoolSettings = z.output<typeof poolSchema>;
