import { show } from "../../../components/base/checks/problems";
import { anyVersion } from "../../objects/object";
import { Pool } from "../../objects/pool";
import { noSettings, stackRule } from "../rule";

export const templatesExist = stackRule({
  name: "templates-exist",
  description:
    "Both templates of a MachineDeployment are in its stack, because Cluster API accepts a dangling reference and " +
    "then creates no workers.",
  kinds: [anyVersion.MachineDeployment],
  settings: noSettings,
  *judge(deployment, stack) {
    const pool = new Pool(deployment, stack);
    for (const reference of Object.values(pool.references)) {
      if (deployment.leavesAlone(reference) || pool.follow(reference)) continue;
      const [kind, name] = (["kind", "name"] as const).map((key) => reference.at(key).text());
      yield kind && name
        ? `${reference.place} names the ${show(kind)} ${show(name)}, which this stack does not declare in that ` +
          "namespace. Correct the name or declare the template, as a Patch with no spec if something else made it."
        : `${reference.place} names no template. Give its kind and name.`;
    }
  },
});
