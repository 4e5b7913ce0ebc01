import * as z from "zod";
import * as field from "../../../components/base/checks/fields";
import { tenantId } from "../../../components/base/kubernetes/names";
import { maxSkew, skewProblem } from "../../../components/model/platform/versions";
import { controlPlaneFields } from "../../objects/control-plane";
import { anyVersion } from "../../objects/object";
import { Pool } from "../../objects/pool";
import { stackRule } from "../rule";

/** Without any pre-release or build suffix, which skew does not depend on. */
const release = (version: string) => version.split(/[-+]/)[0]!;

export const versionSkew = stackRule({
  name: "version-skew",
  description:
    "A pool is neither ahead of its control plane nor too far behind, because Cluster API creates no workers outside " +
    "the supported skew.",
  kinds: [anyVersion.MachineDeployment],
  settings: z.strictObject({
    maxSkew: field.count().default(maxSkew).describe("How many minors a pool may lag."),
    controlPlanes: z
      .record(
        field.text(field.matching(/^[^/\s]+\/[^/\s]+$/, "a cluster. Write it as namespace/name")),
        field.text(field.kubernetesVersion),
      )
      .default({})
      .describe("The versions of control planes in other stacks, by `namespace/name`."),
  }),
  *judge(deployment, stack, settings) {
    const pool = new Pool(deployment, stack);
    const { version } = pool;
    if (!version) return;
    const { controlPlane } = pool;
    const inStack = controlPlane && controlPlaneFields(controlPlane).version.text();
    const against =
      inStack ?? settings.controlPlanes[tenantId({ namespace: deployment.namespace, name: pool.clusterName })];
    if (!against) return;
    const [own, theirs] = [release(version), release(against)];
    yield field.kubernetesVersion(own) ?? field.kubernetesVersion(theirs) ?? skewProblem(own, theirs, settings.maxSkew);
  },
});
