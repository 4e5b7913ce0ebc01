/** Edits a fleet by the names that docs/reference/what-replaces-workers.md uses. */
import { unwrap } from "../../../../components/base/checks/normalise";
import { fleetSchema } from "../../../../components/model/fleet/schema";
import { golden, platform } from "../../../support/fleets";

function leavesOf(schema, path) {
  const { def } = unwrap(schema)._zod;
  if (def.type === "object")
    return Object.entries(def.shape).flatMap(([key, child]) => leavesOf(child, `${path}.${key}`));
  const inner = def.element ?? def.valueType;
  const holdsMaps = inner && unwrap(inner)._zod.def.type === "object";
  return holdsMaps ? leavesOf(inner, path + (def.type === "array" ? "[]" : ".*")) : [path];
}

/** These only say where the values of other keys are written. */
const isIndirect = (path) => /^\.(include$|classes\.|platform\.defaultClass$|tenants\[\]\.class$)/.test(path);

/** Every key of the schema that takes a value. */
export const schemaKeys = leavesOf(fleetSchema, "")
  .filter((path) => !isIndirect(path))
  .map((path) => path.slice(1).replace("tenants[].nodeGroups.*", "pool").replace("tenants[]", "tenant"));

/** The keys that a pattern stands for. `{a,b}` is each of these, and `<name>` is each that the schema has there. */
export function expand(pattern) {
  const choice = /\{([^{}]*)\}/.exec(pattern);
  if (choice) return choice[1].split(",").flatMap((option) => expand(pattern.replace(choice[0], option)));
  if (!pattern.includes("<")) return [pattern];
  const family = new RegExp(`^${pattern.replace(/[.*[\]]/g, "\\$&").replace(/<\w+>/g, "\\w+")}$`);
  return schemaKeys.filter((key) => family.test(key));
}

export const baseTenant = (name = "acme") => ({
  name,
  namespace: `tenant-${name}`,
  version: "v1.34",
  nodeGroups: { md0: { minReplicas: 1 } },
});

/** No pool clones the first golden. */
export const baseFleet = (tenants = [baseTenant()]) => ({
  platform: { ...platform },
  catalog: { images: [golden("v1.13.7"), golden(), golden("v1.13.5"), golden("v1.13.6", { arch: "arm64" })] },
  tenants,
});

/** A copy with these keys set, in the first item of each list and the first entry of each map. */
export function edited(fleet, values = {}, { tenant = 0, pool = "md0" } = {}) {
  const copy = structuredClone(fleet);
  for (const [key, value] of Object.entries(values)) {
    const path = key.replace(/^pool\b/, `tenant.nodeGroups.${pool}`).replace(/^tenant\b/, `tenants.${tenant}`);
    const steps = path.replaceAll("[]", ".0").split(".");
    let at = copy;
    for (const [i, step] of steps.entries()) {
      const name = step === "*" ? Object.keys(at)[0] : step;
      if (i === steps.length - 1) at[name] = structuredClone(value);
      else at = at[name] ??= steps[i + 1] === "0" ? [] : {};
    }
  }
  return copy;
}
