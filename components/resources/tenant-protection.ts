/**
 * Deletion protection for each object of a tenant, from the moment that it is made. The protected Stash that a deletion
 * meets first comes only after all the rest, so it does not cover what an update that failed or was killed has made.
 */
import * as pulumi from "@pulumi/pulumi";
import type { Manifest } from "../base/kubernetes/manifest";
import { keys } from "../base/kubernetes/names";
import { Refusal } from "../runtime/arguments";
import { resourceHook } from "../runtime/hook";
import { perRun } from "../runtime/per-run";
import { internalsOf } from "../runtime/sdk";

/** The names of the tenants' components. Each of their resources has such a name in front. */
const tenantNames = perRun(() => new Set<string>());

/** The ID of each of their objects that the engine has finished with in this run, by type and name. */
const applied = perRun(() => new Map<string, unknown>());

const remedy = "Put the tenant back with deletionProtection: false, apply that, and remove it then.";

/** State holds this name, so it may never change. */
export const protectionHook = perRun(() => {
  const [names, ids] = [tenantNames(), applied()];
  const refuse: pulumi.ResourceHookFunction = ({ type, name, id, oldInputs }) => {
    const tenantStays = [...names].some((tenant) => name.startsWith(`${tenant}/`));
    // Only `destroy --run-program` deletes the very object that the program has just declared.
    const isDestroyed = ids.get(`${type} ${name}`) === id;
    if (tenantStays && !isDestroyed) return;
    const { labels } = (oldInputs as Manifest).metadata;
    throw new Refusal(`Tenant ${labels?.[keys.tenant] ?? `of ${name}`} is protected from deletion. ${remedy}`);
  };
  return resourceHook("talos-fleet:protected", refuse, { onDryRun: true });
});

/**
 * The options for the component that stands for a whole tenant. Its objects may still be replaced, or dropped one by one,
 * which `protect` would not allow.
 */
export function protecting(
  tenant: string,
  isProtected: () => boolean,
  opts: pulumi.ComponentResourceOptions,
): pulumi.ComponentResourceOptions {
  tenantNames().add(tenant);
  const ids = applied();
  const guard: pulumi.ResourceTransformation = ({ resource, type, name, props, opts: own }) => {
    // `CustomResource.isInstance` reads a mark that is set only after the transformations.
    const isOurs = resource instanceof pulumi.CustomResource && name.startsWith(`${tenant}/`);
    if (!isOurs || !type.startsWith("kubernetes:") || own.retainOnDelete || own.protect) return undefined;
    // The resource is still being constructed. If it fails, the engine says so.
    void Promise.resolve()
      .then(async () => ids.set(`${type} ${name}`, await internalsOf(resource.id).promise()))
      .catch(() => undefined);
    if (!isProtected()) return undefined;
    const hooks = { ...own.hooks, beforeDelete: [protectionHook(), ...(own.hooks?.beforeDelete ?? [])] };
    return { props, opts: { ...own, hooks } };
  };
  return { ...opts, transformations: [guard, ...(opts.transformations ?? [])] };
}
