import type { CatalogArgs } from "pulumi-talos-fleet";

/**
 * Both stacks import this. A golden's name follows from its description, so the tenants' stack needs no reference to
 * the catalog's, and its first preview already knows every template's name.
 */
export const goldens: CatalogArgs = {
  namespace: "shared-images",
  images: [
    { schematic: { extensions: ["siderolabs/qemu-guest-agent"] }, version: "v1.13.6" },
    { schematic: { extensions: ["siderolabs/qemu-guest-agent"] }, version: "v1.12.6" },
  ],
};
