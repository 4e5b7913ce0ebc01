import * as z from "zod";
import { addressForName } from "../../base/checks/cautions";
import * as field from "../../base/checks/fields";
import { alsoSpelt } from "../../base/checks/spellings";
import { customAddonsSchema } from "../platform/custom-addons";
import { singleHost } from "./spellings";

const enabled = z.boolean().default(false).describe("Install it.");
const valuesOverride = field.freeform().default({}).describe("Helm values, merged over the computed ones.");

const optional = (purpose: string) => z.strictObject({ enabled, valuesOverride }).prefault({}).describe(purpose);
const implied = (purpose: string) => z.strictObject({ valuesOverride }).prefault({}).describe(purpose);

const ingressHost = field.cautioned((value) => field.dnsName(value.replace(/^\*\./, "")), addressForName);

export const addonsSchema = z.strictObject({
  cilium: implied("The CNI. Always on."),
  coredns: implied("The cluster's DNS. Always on."),
  gatewayAPI: z.strictObject({ enabled }).prefault({}).describe("The Gateway API's CRDs, served by Cilium."),
  certManager: optional("cert-manager."),
  ingressNginx: z
    .strictObject({
      enabled,
      valuesOverride,
      exposeMethod: z
        .enum(["Proxied", "LoadBalancer"])
        .default("Proxied")
        .describe("Through the management cluster's ingress, or through a load balancer of its own."),
      onEveryNode: z
        .boolean()
        .default(false)
        .describe("Run it on every node, whatever the pools' roles. `adopt` sets this, as Cozystack runs it so."),
      hosts: alsoSpelt(
        z.array(field.text(ingressHost)).default([]).describe("The hosts to forward when `Proxied`."),
        singleHost,
      ),
    })
    .prefault({})
    .describe("ingress-nginx, on the pools that have the role `ingress-nginx`."),
  ouroboros: optional("Lets pods reach their own ingress hosts under the PROXY protocol. Needs `ingressNginx`."),
  gpuOperator: optional("NVIDIA's GPU operator."),
  hami: optional("Shares one GPU between pods. Needs `gpuOperator`."),
  velero: optional("Backups."),
  fluxcd: optional("A Flux of the tenant's own."),
  monitoringAgents: optional("Sends metrics and logs to the platform's monitoring stack."),
  verticalPodAutoscaler: implied("On together with `monitoringAgents`."),
  custom: customAddonsSchema.describe("Helm charts of your own by name, merged key by key over the platform's."),
});

export type AddonSettings = z.output<typeof addonsSchema>;
