import * as z from "zod";
import * as field from "../../../components/base/checks/fields";
import { show } from "../../../components/base/checks/problems";
import { keys } from "../../../components/base/kubernetes/names";
import { controlPlaneFields, controlPlaneKinds } from "../../objects/control-plane";
import { objectRule } from "../rule";

const kamajiDefault = 2;

export const controlPlaneReplicas = objectRule({
  name: "control-plane-replicas",
  description: "A control plane has several replicas, because one alone takes the tenant's API down with its node.",
  kinds: controlPlaneKinds,
  settings: z.strictObject({ minReplicas: field.count(1).default(2).describe("The least number.") }),
  *judge(controlPlane, { minReplicas }) {
    const { replicas } = controlPlaneFields(controlPlane);
    const count = replicas.value() ?? kamajiDefault;
    if (count === 0 && controlPlane.annotation(keys.hibernated).isSet) return;
    if (controlPlane.leavesAlone(replicas) || Number(count) >= minReplicas) return;
    yield `${replicas.place} is ${replicas.isSet ? "" : "by default "}${show(count)}. Give at least ${minReplicas}.`;
  },
});
