/** A stack of tenants that clone golden images which it does not own. Deploy `../catalog` first. */
import { enableTeardown, TenantCluster } from "pulumi-talos-fleet";
import { goldens } from "../goldens";

const talosVersions = { blue: "v1.13.6", green: "v1.12.6" };

// Lets the stack delete its last tenant, should the list above become empty.
enableTeardown();

const tenants = Object.entries(talosVersions).map(
  ([name, version]) =>
    new TenantCluster(name, {
      name,
      namespace: `tenant-${name}`,
      platform: { dataStore: "tenant-root", createNamespaces: true },
      catalog: goldens,
      talos: { version },
      // `builtin` insists on a clone: a version that the catalog lacks is refused in preview.
      nodeGroups: { main: { minReplicas: 2, maxUnavailable: 0, osImage: { builtin: {} } } },
    }),
);

export const endpoints = tenants.map((tenant) => tenant.endpoint);
