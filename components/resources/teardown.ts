/** The delete hooks. They run for resources that the program has dropped, so they belong to a provider and not to a tenant. */
import type * as pulumi from "@pulumi/pulumi";
import { tearDown } from "../live/teardown";
import type { TenantFacts } from "../model/tenant/change-rules";
import { type Site, siteOf } from "../runtime/connection";
import { resourceHook } from "../runtime/hook";
import { warn } from "../runtime/mocks";
import { leavingHook } from "./placement";
import { poolDeleteHooks } from "./pool-protection";
import { protectionHook } from "./tenant-protection";

const teardownHooks = new WeakMap<Site, pulumi.ResourceHook>();

/**
 * Lets this program delete tenants that it no longer declares. `TenantCluster` and `TenantControlPlane` call it, so a
 * program needs it only to delete the last tenant of a provider.
 * @param provider The Kubernetes provider that the tenants were created with, if not the default one.
 */
export function enableTeardown(provider?: pulumi.ProviderResource): pulumi.ResourceHook {
  const site = siteOf(provider);
  // State holds this name, so it may never change.
  const hook =
    teardownHooks.get(site) ??
    resourceHook(`talos-fleet:${site.name}:teardown`, ({ oldInputs }) =>
      tearDown(site.live, oldInputs!.input as TenantFacts, warn),
    );
  teardownHooks.set(site, hook);
  // State names these too, and the engine deletes nothing whose hook is missing.
  leavingHook(site);
  poolDeleteHooks(site);
  protectionHook();
  return hook;
}
