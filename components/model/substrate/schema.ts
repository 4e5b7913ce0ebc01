/** The keys that substrates add to a cluster and to a pool. Each substrate's own sit under its name. */
import * as z from "zod";
import { proxmoxClusterSchema, proxmoxPoolSchema } from "./proxmox/schema";

export const substrateNames = ["kubevirt", "proxmox"] as const;

export const substrateClusterFields = {
  proxmox: proxmoxClusterSchema.optional().describe("With `substrate: proxmox`: the network, tokens and storage."),
};

export const substratePoolFields = {
  substrate: z
    .enum(substrateNames)
    .optional()
    .describe("What runs the pool's VMs. It must be the same as the tenant's, which is the default."),
  proxmox: proxmoxPoolSchema.optional().describe("With `substrate: proxmox`: the VM template and the network."),
};
