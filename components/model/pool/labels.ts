/** A pool's Node labels, and who sets each: Cluster API, or Talos with the kubelet's credentials. */
import * as z from "zod";
import * as field from "../../base/checks/fields";
import { type Report, show } from "../../base/checks/problems";
import type { Labels } from "../../base/kubernetes/common";
import { roleLabel } from "../../base/kubernetes/names";
import { isOpenToKubelets } from "../kubelet/labels";
import type { Machine } from "../substrate/substrate";

/** Cluster API copies a Machine's labels in these domains to its Node. v1.10 to v1.13 have the same ones. */
const isCopied = (key: string) =>
  /^(node-role\.kubernetes\.io|([^/]+\.)?(node-restriction\.kubernetes\.io|node\.cluster\.x-k8s\.io))\//.test(key);

/** The kubelet states these itself, and writes its own values back. */
const isMeasured = (key: string) => /^(kubernetes\.io\/hostname|(beta\.)?kubernetes\.io\/(os|arch))$/.test(key);

const nodeLabelKey: field.TextRule = (key) => {
  const malformed = field.labelKey(key);
  if (malformed) return malformed;
  if (isMeasured(key)) return `${show(key)} is set by the kubelet, which would put its own value back. Remove it.`;
  if (isCopied(key) || isOpenToKubelets(key)) return undefined;
  const name = key.split("/")[1];
  return (
    `${show(key)} is in a domain that a kubelet may not set, and Cluster API does not copy it. Use a domain of your ` +
    `own, or node-restriction.kubernetes.io/${name}, which Cluster API copies to the Node.`
  );
};

export const nodeLabelsSchema = z.record(field.text(nodeLabelKey), field.labelValue());

export interface NodeLabels {
  /** On the Machines, from where Cluster API copies them. They change in place. */
  readonly copied: Labels;
  /** In the machine config. */
  readonly own: Labels;
}

interface Settings {
  readonly labels: Labels;
  readonly roles: readonly string[];
  readonly gpus: readonly unknown[];
}

export function resolveLabels({ labels, roles, gpus }: Settings, machine: Machine, report: Report): NodeLabels {
  const ofRoles = Object.fromEntries(roles.map((role) => [roleLabel(role), ""]));
  const implied = { roles: ofRoles, "placement.zone": machine.nodeLabels ?? {} };
  for (const [source, theirs] of Object.entries(implied)) {
    for (const [key, value] of Object.entries(theirs)) {
      if ((labels[key] ?? value) === value) continue;
      report
        .at("labels", key)
        .error(
          "label-conflict",
          `${show(labels[key])} differs from the ${show(value)} that ${source} gives. Remove one.`,
        );
    }
  }
  const written = (copied: boolean) =>
    Object.fromEntries(Object.entries(labels).filter(([key]) => isCopied(key) === copied));
  return {
    copied: { ...ofRoles, ...written(true) },
    // HAMi's device plugin selects on `gpu`.
    own: { ...(gpus.length > 0 && { gpu: "on" }), ...machine.nodeLabels, ...written(false) },
  };
}
