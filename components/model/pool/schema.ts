import * as z from "zod";
import { architectures, schematicIdProblem, talosVersionProblem } from "../talos/flavour";
import * as field from "../../base/checks/fields";
import { presenceMatters } from "../../base/checks/normalise";
import { refusedKeys } from "../../base/checks/shape";
import { healthFields, talosSchema } from "../cluster/schema";
import { substratePoolFields } from "../substrate/schema";
import { kubeletSchema } from "./reservations";

const optionalText = (rule: field.TextRule) => field.text(field.orEmpty(rule)).optional();
const optionalAmount = (rule: field.TextRule) => field.textOrNumber(field.orEmpty(rule)).optional();

const flavour = {
  version: optionalText(talosVersionProblem).describe("In place of `talos.version`."),
  schematicID: optionalText(schematicIdProblem).describe("In place of `talos.schematicID`."),
  arch: z.enum(architectures).optional().describe("The CPU architecture. By default amd64."),
};

const builtin = z
  .strictObject({ ...flavour, revision: field.count(1).optional().describe("The golden's revision. By default 1.") })
  .register(presenceMatters);

const factory = z
  .strictObject({
    ...flavour,
    imageFactoryURL: optionalText(field.httpUrl).describe("In place of `talos.imageFactoryURL`."),
  })
  .register(presenceMatters);

const osImage = z.strictObject({
  builtin: builtin.optional().describe("Clone a golden of the catalog. `{}` takes the flavour from `talos`."),
  factory: factory.optional().describe("Import each worker's disk over HTTP. `{}` takes the flavour from `talos`."),
});

const kernelModule = z.strictObject({
  name: field
    .text(field.matching(/^[\w-]{1,64}$/, "a module name. Use letters, digits, hyphens and underscores"))
    .describe("The module's name."),
  parameters: z.array(field.text(field.oneLine)).optional().describe("Its parameters, such as `key=value`."),
});

const gpu = z.strictObject({
  name: field
    .text(field.matching(/^[a-z0-9.-]{1,200}\/[\w.-]{1,63}$/, "a device name. Write it like nvidia.com/AD102GL_L40S"))
    .describe("The device's resource name on the management cluster."),
});

/** The platform's defaults as they were when a pool was created. */
export const stampSchema = z.strictObject({
  clone: z.boolean().default(false).describe("Whether the pool clones a golden when it sets no `osImage`."),
  golden: field.text(field.objectName).optional().describe("The golden that it was created on."),
  imageFactoryURL: field.text(field.httpUrl).optional().describe("The default for `talos.imageFactoryURL`."),
  installerRepository: field.text(field.repository).optional().describe("The default for `talos.installerRepository`."),
});

function health(name: keyof typeof healthFields) {
  return optionalAmount(healthFields[name][0]).describe("In place of the cluster's.");
}

export const poolSchema = z
  .strictObject({
    minReplicas: field.count().default(0).describe("The autoscaler's lower bound."),
    maxReplicas: field.count().default(10).describe("The autoscaler's upper bound."),
    version: optionalText(field.kubernetesVersion).describe("The kubelet's minor or patch. By default the cluster's."),
    ...substratePoolFields,
    instanceType: optionalText(field.objectName).describe("The KubeVirt instance type. By default u1.medium."),
    resources: z
      .strictObject({
        cpu: optionalAmount(field.cores).describe("Guest CPUs."),
        memory: optionalAmount(field.bytes).describe("Guest memory."),
      })
      .prefault({})
      .describe("With both keys, sizes the VM in place of `instanceType`."),
    podCpuLimit: optionalAmount(field.coresOrZero).describe("The CPU limit of the pod that runs the VM."),
    podCpuRequest: optionalAmount(field.coresOrZero).describe("The CPU request of the pod that runs the VM."),
    diskSize: field.textOrNumber(field.bytes).default("20Gi").describe("The size of the boot disk."),
    storageClass: optionalText(field.objectName).describe("The boot disk's StorageClass. By default the cluster's."),
    osImage: osImage.optional().describe("Where the boot disk comes from. By default what was stamped on the pool."),
    image: osImage.optional().describe("Another name for `osImage`."),
    talos: talosSchema.prefault({}).describe("In place of the cluster's, key by key."),
    roles: z.array(field.text(field.labelName)).default([]).describe("Each gives a node-role.kubernetes.io label."),
    gpus: z.array(gpu).default([]).describe("The GPUs passed to each worker."),
    kernelModules: z
      .array(kernelModule)
      .optional()
      .describe("Modules to load, in order. By default NVIDIA's on a pool with its GPUs; `[]` loads none."),
    logSerialConsole: z.boolean().default(false).describe("Log the serial console, the only view of a stalled boot."),
    kubelet: kubeletSchema.prefault({}).describe("What is kept back from pods. Reservations default to 5% of the VM."),
    maxSurge: optionalAmount(field.countOrPercent).describe("Extra workers during a roll. By default `maxReplicas`."),
    drainTimeout: optionalText(field.duration).describe("How long a worker is drained. By default without limit."),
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
  .register(refusedKeys, { ephemeralStorage: "This key is retired. Use diskSize." });

export const poolNameSchema = field.text(field.dnsLabel);

export type PoolArgs = z.input<typeof poolSchema>;
export type PoolSettings = z.output<typeof poolSchema>;
export type Stamp = z.output<typeof stampSchema>;
