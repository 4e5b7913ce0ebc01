/** The size of each control-plane container. Presets share names with KubeVirt instance types, but not sizes. */
import Big from "big.js";
import * as z from "zod";
import { limitBelow } from "../../base/checks/cautions";
import * as field from "../../base/checks/fields";
import { refusedKeys } from "../../base/checks/shape";
import { alsoSpelt } from "../../base/checks/spellings";
import type { Resources } from "../../base/kubernetes/common";
import { amount, floor, formatBytes, formatCores, GiB } from "../../base/values/quantity";
import type { Platform } from "../platform/resolve";
import { noPreset, podResources } from "./spellings";

const coresBySize = { nano: 0.25, micro: 0.5, small: 1, medium: 2, large: 4, xlarge: 8, "2xlarge": 16, "4xlarge": 32 };
const gibPerCore = { t1: 0.5, c1: 1, s1: 2, u1: 4, m1: 8 };

/** Cores and GiB. The names without a series are deprecated in Cozystack, but values files still have them. */
const presets = new Map<string, readonly [number, number]>([
  ...Object.entries(gibPerCore).flatMap(([series, gib]) =>
    Object.entries(coresBySize).map(([size, cores]) => [`${series}.${size}`, [cores, cores * gib]] as const),
  ),
  ["nano", [0.25, 0.125]],
  ["micro", [0.5, 0.25]],
  ["small", [1, 0.5]],
  ["medium", [1, 1]],
  ["large", [2, 2]],
  ["xlarge", [4, 4]],
  ["2xlarge", [8, 8]],
]);

const nested = "Put cpu and memory directly under resources. They are the limits, and requests follow from them.";
const limit = (rule: field.TextRule, what: string) =>
  field.textOrNumber(field.orEmpty(rule)).optional().describe(`The ${what} limit.`);

const tooFewCores = limitBelow("10m", "is less CPU than the kernel can limit a container to");
const tooLittleMemory = limitBelow("6Mi", "is too little memory for any container to start");
const tooLittleStorage = limitBelow("1Mi", "is so little storage that the container's own log would evict its pod");

export const sizeFields = (preset: string) => ({
  resourcesPreset: alsoSpelt(
    z
      .enum([...presets.keys()])
      .default(preset)
      .describe(
        "The container's size, as `<series>.<size>`. The series are t1, c1, s1, u1 and m1, and the sizes run from nano to 4xlarge.",
      ),
    noPreset(preset),
  ),
  resources: alsoSpelt(
    z
      .strictObject({
        cpu: limit(field.cautioned(field.cores, tooFewCores), "CPU"),
        memory: limit(field.cautioned(field.bytes, tooLittleMemory), "memory"),
        "ephemeral-storage": limit(field.cautioned(field.bytes, tooLittleStorage), "storage"),
      })
      .register(refusedKeys, { requests: nested, limits: nested })
      .prefault({})
      .describe("The container's limits. Each one that is set replaces the preset's."),
    podResources,
  ),
});

type Size = z.output<z.ZodObject<ReturnType<typeof sizeFields>>>;

export function containerResources(
  { resourcesPreset, resources }: Size,
  { allocationRatios: ratios }: Platform,
): Resources {
  const [cores, gib] = presets.get(resourcesPreset)!;
  const cpu = resources.cpu ? amount(resources.cpu) : new Big(cores);
  const memory = resources.memory ? amount(resources.memory) : GiB.times(gib);
  const storage = amount(resources["ephemeral-storage"] || "2Gi");
  return {
    limits: { cpu: formatCores(cpu), memory: formatBytes(memory), "ephemeral-storage": formatBytes(storage) },
    requests: {
      cpu: formatCores(cpu.div(ratios.cpu)),
      memory: formatBytes(floor(memory.div(ratios.memory))),
      "ephemeral-storage": formatBytes(floor(storage.div(ratios.ephemeralStorage))),
    },
  };
}
