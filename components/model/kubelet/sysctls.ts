/** A worker's kernel parameters, on some of which the kubelet insists. */
import * as z from "zod";
import * as field from "../../base/checks/fields";
import { type Report, show } from "../../base/checks/problems";
import type { Labels } from "../../base/kubernetes/common";
import type { Data } from "../../base/values/data";

/** Under /proc/sys. */
const folders = ["abi", "crypto", "debug", "dev", "fs", "kernel", "net", "sunrpc", "user", "vm"];

const sysctlName = field.matching(
  new RegExp(`^(?=.{1,253}$)(?:${folders.join("|")})(?:[./][\\w-]+)+$`),
  "the name of a kernel parameter. Write it as sysctl prints it, like vm.max_map_count",
);

export const sysctlsSchema = z.record(field.text(sysctlName), field.textOrNumber(field.oneLine));

/** Talos runs the kubelet with `protectKernelDefaults`, under which it exits if one of these differs. */
const kubeletNeeds = new Map([
  ["vm.overcommit_memory", "1"],
  ["vm.panic_on_oom", "0"],
  ["kernel.panic", "10"],
  ["kernel.panic_on_oops", "1"],
  ["kernel.keys.root_maxkeys", "1000000"],
  ["kernel.keys.root_maxbytes", "25000000"],
]);

export function resolveSysctls(sysctls: Data, report: Report): Labels {
  const entries = Object.entries(sysctls).map(([name, value]): [string, string] => [name, String(value).trim()]);
  for (const [name, value] of entries) {
    const needed = kubeletNeeds.get(name.replaceAll("/", ".")) ?? value;
    if (value === needed) continue;
    report
      .at(name)
      .error("sysctl", `${show(value)} would stop the kubelet from starting, as it insists on ${needed}. Remove it.`);
  }
  return Object.fromEntries(entries);
}
