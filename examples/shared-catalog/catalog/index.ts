/** The stack that owns the golden images. It uses the default provider, which `kubernetes:context` aims. */
import { GoldenImageCatalog } from "pulumi-talos-fleet";
import { goldens } from "../goldens";

const catalog = new GoldenImageCatalog("images", { ...goldens, platform: { createNamespaces: true } });

export const goldenNames = catalog.goldenNames;
