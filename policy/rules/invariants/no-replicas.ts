import { show } from "../../../components/base/checks/problems";
import { keys } from "../../../components/base/kubernetes/names";
import { anyVersion } from "../../objects/object";
import { noSettings, objectRule } from "../rule";

export const noReplicas = objectRule({
  name: "no-replicas",
  description: "A MachineDeployment sets no replicas, because each update would undo the autoscaler's work.",
  kinds: [anyVersion.MachineDeployment],
  settings: noSettings,
  *judge(deployment) {
    const replicas = deployment.at("spec", "replicas").value();
    if (replicas === undefined) return;
    yield (
      `spec.replicas is ${show(replicas)}. Remove it, and bound the pool with the annotations ${keys.minSize} ` +
      `and ${keys.maxSize}.`
    );
  },
});
