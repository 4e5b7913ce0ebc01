/** What a patch asks of a worker that a worker cannot do. A pool's own keys are held to the same rules. */
import { type Path, Report, show } from "../../base/checks/problems";
import { checkShape } from "../../base/checks/shape";
import { type Data, dig, digList, digText, isData } from "../../base/values/data";
import { kubeletFieldsSchema, talosProtects } from "../kubelet/fields";
import { isOpenToKubelets } from "../kubelet/labels";
import { resolveSysctls } from "../kubelet/sysctls";
import { shapeOf } from "./values";

export const kubeletConfigPath = ["machine", "kubelet", "extraConfig"];

function mapAt(body: Data, ...path: Path): Data {
  const found = dig(body, ...path);
  return isData(found) ? found : {};
}

function checkLabelsAndTaints(body: Data, report: Report): void {
  for (const key of Object.keys(mapAt(body, "machine", "nodeLabels")).filter((each) => !isOpenToKubelets(each))) {
    const message = "Under NodeRestriction a worker may not set this label, and then loses all of its labels.";
    report.at("machine", "nodeLabels", key).warn("patch", `${message} Give it in the pool's labels.`);
  }
  if (Object.keys(mapAt(body, "machine", "nodeTaints")).length > 0) {
    const message = "Talos adds these only after pods can arrive, and never under NodeRestriction.";
    report.at("machine", "nodeTaints").warn("patch", `${message} Give them in the pool's taints.`);
  }
  const flag = ["machine", "kubelet", "extraArgs", "node-labels"];
  const keys = [dig(body, ...flag) ?? []].flat().flatMap((text) => digText(text)?.split(",") ?? []);
  const closed = keys.map((label) => label.split("=")[0]!.trim()).find((key) => !isOpenToKubelets(key));
  if (closed)
    report.at(...flag).error("patch", `No kubelet starts with ${show(closed)} here. Give it in the pool's labels.`);
}

/** The paths at which a pool's own key would have been converted, such as from 500 to "500". */
function retyped(given: unknown, read: unknown): Path[] {
  if (read === undefined) return [];
  if (typeof given !== "object" || given === null) return typeof given === typeof read ? [] : [[]];
  return Object.entries(given).flatMap(([name, inner]) => {
    const key = Array.isArray(given) ? Number(name) : name;
    return retyped(inner, dig(read, key)).map((path) => [key, ...path]);
  });
}

/** A patch is the way to a field that is newer than our table, so most of these findings are only warnings. */
function checkKubeletFields(config: Data, report: Report): void {
  const found = new Report();
  const read = checkShape(kubeletFieldsSchema, config, found);
  for (const { path, message } of found.findings) {
    const at = report.at(...path);
    if (talosProtects.split(/\s+/).includes(String(path[0]))) at.error("patch-guarded", message);
    else at.warn("kubelet-config", message);
  }
  for (const path of retyped(config, read)) {
    const remedy = typeof dig(read, ...path) === "string" ? "Put it in quotes" : "Write it without quotes";
    const message = `This is ${shapeOf(dig(config, ...path))}, with which Talos starts no kubelet. ${remedy}.`;
    report.at(...path).warn("kubelet-config", message);
  }
}

/** The keys of `cluster` that only a control-plane machine reads, and the keys of a tenant that do their job. */
const hostedParts = {
  apiServer: "controlPlane.apiServer",
  controllerManager: "controlPlane.controllerManager",
  scheduler: "controlPlane.scheduler",
  coreDNS: "addons.coredns",
  inlineManifests: "addons.custom",
  extraManifests: "addons.custom",
};

function checkControlPlaneKeys(body: Data, report: Report): void {
  for (const [key, ours] of Object.entries(hostedParts)) {
    if (dig(body, "cluster", key) === undefined) continue;
    const message = `Patches reach only workers, which ignore this key but are replaced for it. Use the tenant's ${ours}.`;
    report.at("cluster", key).warn("patch", message);
  }
  const interfaces = ["machine", "network", "interfaces"];
  const links = digList(body, ...interfaces).flatMap((link, i) => [
    [...interfaces, i],
    ...digList(link, "vlans").map((_, vlan) => [...interfaces, i, "vlans", vlan]),
  ]);
  const refused = [
    ["cluster", "etcd"],
    ["machine", "features", "kubernetesTalosAPIAccess", "enabled"],
    ...links.map((link) => [...link, "vip"]),
  ];
  for (const path of refused.filter((each) => dig(body, ...each)))
    report.at(...path).error("patch", "Talos refuses this on a worker, and patches reach only workers. Remove it.");
}

/** @param body What a patch merges into the main document. */
export function checkForWorker(body: Data, report: Report): void {
  checkLabelsAndTaints(body, report);
  resolveSysctls(mapAt(body, "machine", "sysctls"), report.at("machine", "sysctls"));
  checkKubeletFields(mapAt(body, ...kubeletConfigPath), report.at(...kubeletConfigPath));
  checkControlPlaneKeys(body, report);
}
