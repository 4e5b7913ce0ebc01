import type { PlatformArgs, PoolArgs, TenantArgs } from "./generated";

/** The keys that tenants share: those of a tenant in a fleet file, less its name and namespace. */
export interface ClassArgs extends Omit<TenantArgs, "name" | "namespace" | "nodeGroups"> {
  /**
   * The class whose keys this one inherits.
   * @default none
   */
  class?: string | undefined;
  /**
   * The pools by name, merged with the inherited ones. `false` drops one of those.
   * @default {}
   */
  nodeGroups?: Record<string, PoolArgs | false> | undefined;
  /**
   * In place of the platform's, for the tenants of this class.
   * @default {}
   */
  platform?: Pick<PlatformArgs, "dataStore" | "host" | "ingressClass" | "monitoringNamespace"> | undefined;
}

/** What a component needs to inherit from a class. */
export interface InheritanceArgs {
  /**
   * The class whose keys it inherits, out of `classes`. Empty is no class.
   * @default `platform.defaultClass`, but none for a `WorkerPool`
   */
  class?: string | undefined;
  /**
   * The classes by name, as in a fleet file.
   * @default none
   */
  classes?: Record<string, ClassArgs> | undefined;
}
