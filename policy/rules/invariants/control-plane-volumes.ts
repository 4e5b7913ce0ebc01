import * as z from "zod";
import * as field from "../../../components/base/checks/fields";
import { secretNames } from "../../../components/base/kubernetes/names";
import { keySecretProblem, volumeSourceProblem } from "../../../components/model/control-plane/extras";
import { controlPlaneFields, controlPlaneKinds } from "../../objects/control-plane";
import { objectRule } from "../rule";

export const controlPlaneVolumes = objectRule({
  name: "control-plane-volumes",
  description:
    "A control plane's extra volumes are ConfigMaps and Secrets, and those of its API server hold none of the " +
    "cluster's keys, because its pod runs on the management cluster.",
  kinds: controlPlaneKinds,
  settings: z.strictObject({
    allowedSources: z
      .array(field.text(field.oneLine))
      .default([])
      .describe("More kinds of volume to accept, such as `emptyDir`."),
  }),
  *judge(controlPlane, { allowedSources }) {
    const { volumes, apiServerMounts } = controlPlaneFields(controlPlane);
    const mounted = apiServerMounts.items().map((mount) => mount.at("name").text());
    for (const volume of volumes.items()) {
      const name = volume.at("name").text();
      const sources = volume.keys().filter((key) => key !== "name" && volume.at(key).isSet);
      if (sources.length !== 1 || !allowedSources.includes(sources[0]!)) {
        yield volumeSourceProblem({ name, ...Object.fromEntries(sources.map((source) => [source, {}])) });
      }
      const secret = volume.at("secret", "secretName").text();
      // That key is the API server's own.
      if (mounted.includes(name) && secret !== secretNames(controlPlane).atRest)
        yield keySecretProblem(controlPlane, secret);
    }
  },
});
