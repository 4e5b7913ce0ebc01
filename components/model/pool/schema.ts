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
  parameters: z
    .array(field.text(field.oneLine))
    .optional()
    .describe("The module's parameters, each written as `key=value`."),
});

function health(name: keyof typeof healthFields) {
  return field
    .optionalAmount(healthFields[name][0])
    .describe(`${healthFields[name][2]} By default the tenant's value.`);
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
    featureGates: "kubelet.extraConfig.featureGates",
  }).map(([name, ours]) => [name, `${show(name)} is not a known key. Move it to ${ours}.`]),
);

export const poolSchema = z
  .strictObject({
    minReplicas: field.count().default(0).describe("The fewest workers that the autoscaler keeps in the pool."),
    maxReplicas: field.count().default(10).describe("The most workers that the autoscaler gives the pool."),
    version: field
      .optionalText(field.kubernetesVersion)
      .describe(
        "The Kubernetes version of the pool's kubelets, as a minor or an exact patch. By default the tenant's.",
      ),
    ...substratePoolFields,
    ...vmFields,
    talos: talosSchema
      .prefault({})
      .describe(
        "The pool's own Talos settings. Each key replaces the tenant's, except that `patches` add to the tenant's.",
      ),
    roles: z
      .array(field.text(field.labelName))
      .default([])
      .describe("The roles of the pool's Nodes. Each becomes the label `node-role.kubernetes.io/<role>`."),
    labels: nodeLabelsSchema
      .default({})
      .describe(
        "The labels of the pool's Nodes. Changing one replaces the workers, unless Cluster API copies its domain to Nodes.",
      ),
    taints: z.array(taintSchema).default([]).describe("The taints that each Node has from the moment it registers."),
    sysctls: sysctlsSchema.default({}).describe("The workers' kernel parameters by name, such as `vm.max_map_count`."),
    disks: deviceFields.disks,
    networks: deviceFields.networks,
    gpus: deviceFields.gpus,
    kernelModules: z
      .array(kernelModule)
      .optional()
      .describe(
        "The kernel modules that workers load, in order. `[]` loads none. By default NVIDIA's, on a pool that has NVIDIA GPUs.",
      ),
    logSerialConsole: deviceFields.logSerialConsole,
    kubelet: kubeletSchema
      .prefault({})
      .describe("The kubelet's settings. A reservation that is left out is 5% of the VM."),
    maxSurge: field
      .optionalAmount(field.countOrPercent)
      .describe("How many extra workers a roll may add, as a count or a percentage. By default `maxReplicas`."),
    maxUnavailable: field
      .optionalAmount(field.countOrPercent)
      .describe("How many workers a roll may take away before their replacements are ready. By default 1."),
    drainTimeout: field
      .optionalText(field.duration)
      .describe("How long a worker is drained before it is deleted anyway. By default without limit."),
    maxUnhealthy: health("maxUnhealthy"),
    nodeStartupTimeout: health("nodeStartupTimeout"),
    readyUnknownTimeout: health("readyUnknownTimeout"),
    readyFalseTimeout: health("readyFalseTimeout"),
    maxNodeProvisionTime: health("maxNodeProvisionTime"),
    defaultsGeneration: field
      .count(1)
      .default(1)
      .describe(
        "Raise it to have the pool take up the present `platform.workerDefaults`, in place of those it was created with.",
      ),
    stamp: stampSchema
      .optional()
      .describe("The defaults that a pool from elsewhere was created with. They take the place of the platform's."),
    templateNames: z
      .strictObject({
        machine: field.text(field.objectName).describe("The name of the machine template that is in use."),
        config: field.text(field.objectName).describe("The name of the TalosConfigTemplate that is in use."),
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
