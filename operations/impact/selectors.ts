/** Which objects a selector picks, and which hosts a pod may run on. */
import type { LabelSelector } from "kubernetes-types/meta/v1";
import type { Labels } from "../../components/base/kubernetes/common";
import type { HostRoom, Placement } from "./model";

type Requirement = NonNullable<Placement["terms"]>[number][number];

function meets(labels: Labels, { key, operator, values = [] }: Requirement): boolean {
  const value = Object.hasOwn(labels, key) ? labels[key] : undefined;
  const isListed = value !== undefined && values.includes(value);
  const outcomes: Record<string, boolean> = {
    In: isListed,
    NotIn: !isListed,
    Exists: value !== undefined,
    DoesNotExist: value === undefined,
    Gt: Number(value) > Number(values[0]),
    Lt: Number(value) < Number(values[0]),
  };
  return outcomes[operator] ?? false;
}

/** An empty selector picks everything, and an absent one nothing. */
export const picks = (selector: LabelSelector | undefined, labels: Labels = {}): boolean =>
  selector !== undefined &&
  Object.entries(selector.matchLabels ?? {}).every(([key, value]) => labels[key] === value) &&
  (selector.matchExpressions ?? []).every((requirement) => meets(labels, requirement));

export function admits(host: HostRoom, { nodeSelector, terms, tolerations = [] }: Placement): boolean {
  const isTolerated = (taint: HostRoom["taints"][number]) =>
    taint.effect === "PreferNoSchedule" ||
    tolerations.some(
      ({ key, operator, value = "", effect }) =>
        (!key || key === taint.key) &&
        (!effect || effect === taint.effect) &&
        (operator === "Exists" || value === (taint.value ?? "")),
    );
  // A term may match the one field as well as labels.
  const fields = terms && { ...host.labels, "metadata.name": host.name };
  return (
    picks({ matchLabels: nodeSelector }, host.labels) &&
    (terms?.some((term) => term.length > 0 && term.every((requirement) => meets(fields!, requirement))) ?? true) &&
    host.taints.every(isTolerated)
  );
}
