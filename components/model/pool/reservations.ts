/** What the kubelet keeps back from pods, and what that leaves for the autoscaler to count on. */
import Big from "big.js";
import * as z from "zod";
import { numberZero } from "../../base/checks/cautions";
import * as field from "../../base/checks/fields";
import { type Report, show } from "../../base/checks/problems";
import { amount, ceil, floor, formatBytes, formatCores, MiB } from "../../base/values/quantity";
import type { GuestSize } from "../substrate/substrate";

const millicoresProblem: field.TextRule = (value) =>
  /^(\d+m|(\d*\.)?\d+)$/.test(value)
    ? field.cores(value)
    : `${show(value)} is not whole millicores or decimal cores. Write it like 250m or 0.25.`;

const millicores = field.cautioned(millicoresProblem, numberZero);

const threshold: field.TextRule = (value) => {
  if (!value.endsWith("%")) return field.bytes(value);
  const percent = /^\d{1,3}(\.\d{1,6})?%$/.test(value) ? parseFloat(value) : 0;
  return percent > 0 && percent <= 100 ? undefined : `${show(value)} is out of range. Give above 0% and at most 100%.`;
};

const override = (rule: field.TextRule, purpose: string) =>
  field.textOrNumber(field.orEmpty(rule)).optional().describe(purpose);

export const reservationsSchema = z.strictObject({
  systemReservedMemory: override(
    field.bytes,
    "The memory that is kept free for Talos. By default 5%, held within 256Mi to 1Gi.",
  ),
  kubeReservedMemory: override(
    field.bytes,
    "The memory that is kept free for the kubelet. By default 5%, held within 256Mi to 1Gi.",
  ),
  systemReservedCpu: override(
    millicores,
    "The CPU that is kept free for Talos. By default 5%, held within 50m to 500m.",
  ),
  kubeReservedCpu: override(
    millicores,
    "The CPU that is kept free for the kubelet. By default 5%, held within 50m to 500m.",
  ),
  evictionHardMemory: override(threshold, "Pods are evicted at once below this much free memory. By default 7%."),
  evictionSoftMemory: override(
    threshold,
    "Pods are evicted after 90 seconds with less free memory than this. By default 10%.",
  ),
});

export const reservationKeys = reservationsSchema.keyof().options;

type KubeletSettings = z.output<typeof reservationsSchema>;

export interface Reservations {
  readonly system: { readonly cpu: string; readonly memory: string };
  readonly kube: { readonly cpu: string; readonly memory: string };
  readonly evictionHard: string;
  readonly evictionSoft: string;
  /** What pods can use on one worker, where the size is known. */
  readonly capacity: { readonly cpu?: string; readonly memory?: string };
}

/** 5% of the guest in whole units, held within bounds. */
function share(total: Big | undefined, unit: Big, least: number, most: number): Big {
  const units = total ? floor(floor(total.div(unit)).times("0.05")).toNumber() : least;
  return unit.times(Math.min(Math.max(units, least), most));
}

function parseThreshold(given: string | number) {
  const text = String(given);
  const isPercent = text.endsWith("%");
  const value = isPercent ? new Big(text.slice(0, -1)) : amount(text);
  return { isPercent, value, text: isPercent ? `${value.toFixed()}%` : formatBytes(value) };
}

function resolveThresholds(kubelet: KubeletSettings, report: Report) {
  const hard = parseThreshold(kubelet.evictionHardMemory || "7%");
  const soft = parseThreshold(kubelet.evictionSoftMemory || "10%");
  const at = report.at(kubelet.evictionHardMemory ? "evictionHardMemory" : "evictionSoftMemory");
  const both = `The hard threshold ${hard.text} and the soft threshold ${soft.text}`;
  if (hard.isPercent !== soft.isPercent) {
    at.error("eviction", `${both} cannot be compared. Give both as percentages or both as sizes.`);
  } else if (hard.value.gte(soft.value)) {
    at.error("eviction", `${both} are in the wrong order. Make evictionHardMemory less than evictionSoftMemory.`);
  }
  return { hard, soft };
}

export function resolveReservations(kubelet: KubeletSettings, size: GuestSize, report: Report): Reservations {
  for (const name of reservationKeys) {
    const value = kubelet[name];
    const needed = name.endsWith("Cpu") ? "cpu" : "memory";
    if (!value || (needed === "cpu" ? size.cores : size.memory)) continue;
    report
      .at(name)
      .error("reservation-unsized", `${show(value)} cannot be checked without the VM's size. Set resources.${needed}.`);
  }
  const or = (given: string | number | undefined, computed: Big) => (given ? amount(given) : computed);
  const usualMemory = share(size.memory, MiB, 256, 1024);
  const usualCpu = share(size.cores, new Big("0.001"), 50, 500);
  const system = {
    cpu: or(kubelet.systemReservedCpu, usualCpu),
    memory: or(kubelet.systemReservedMemory, usualMemory),
  };
  const kube = { cpu: or(kubelet.kubeReservedCpu, usualCpu), memory: or(kubelet.kubeReservedMemory, usualMemory) };
  const { hard, soft } = resolveThresholds(kubelet, report);

  const capacity: { cpu?: string; memory?: string } = {};
  const tooMuch = (kept: string, total: string) =>
    report.error(
      "reservation-too-large",
      `The kubelet would keep back ${kept} of the VM's ${total}, leaving nothing for pods. Reserve less, or use a larger VM.`,
    );
  if (size.memory) {
    const kept = system.memory
      .plus(kube.memory)
      .plus(hard.isPercent ? size.memory.times(hard.value).div(100) : hard.value);
    if (kept.gte(size.memory)) tooMuch(`${ceil(kept.div(MiB)).toFixed()}Mi`, `${formatBytes(size.memory)} of memory`);
    capacity.memory = `${floor(size.memory.minus(kept).div(MiB)).toFixed()}Mi`;
  }
  if (size.cores) {
    const kept = system.cpu.plus(kube.cpu);
    if (kept.gte(size.cores)) tooMuch(formatCores(kept), `${formatCores(size.cores)} CPUs`);
    capacity.cpu = `${ceil(size.cores.minus(kept).times(1000)).toFixed()}m`;
  }
  const spell = ({ cpu, memory }: typeof system) => ({ cpu: formatCores(cpu), memory: formatBytes(memory) });
  return { system: spell(system), kube: spell(kube), evictionHard: hard.text, evictionSoft: soft.text, capacity };
}
