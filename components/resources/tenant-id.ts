/** In a fleet, the logical name of each resource of a tenant starts with the tenant's `namespace/name`. */
export const tenantIdIn = (resourceName: string): string => resourceName.split("/", 2).join("/");
