import { tenantId } from "../../../components/base/kubernetes/names";
import { neighbourKeyProblem, possibleKeyOwners } from "../../../components/model/control-plane/neighbour-keys";
import { controlPlaneFields, controlPlaneKinds } from "../../objects/control-plane";
import { noSettings, stackRule } from "../rule";

export const neighbourKeys = stackRule({
  name: "neighbour-keys",
  description:
    "No volume of a control plane holds the keys of another control plane in its namespace, because whoever " +
    "controls the one could then act as the other.",
  kinds: controlPlaneKinds,
  settings: noSettings,
  *judge(controlPlane, stack) {
    const { namespace } = controlPlane;
    const exists = (name: string) => controlPlaneKinds.some((kind) => stack.find(kind, namespace, name, controlPlane));
    for (const volume of controlPlaneFields(controlPlane).volumes.items()) {
      const projected = volume.at("projected", "sources").items();
      for (const field of [volume.at("secret", "secretName"), ...projected.map((one) => one.at("secret", "name"))]) {
        const secret = field.text() ?? "";
        const name = possibleKeyOwners(secret, controlPlane.name).find(exists);
        if (name) yield neighbourKeyProblem(secret, tenantId({ namespace, name }));
      }
    }
  },
});
