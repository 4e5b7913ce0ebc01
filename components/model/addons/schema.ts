import * as z from "zod";
import * as field from "../../base/checks/fields";

const enabled = z.boolean().default(false).describe("Install it.");
const valuesOverride = field.freeform().default({}).describe("Helm values, merged over the computed ones.");

const optional = (purpose: string) => z.strictObject({ enabled, valuesOverride }).prefault({}).describe(purpose);
const implied = (purpose: string) => z.strictObject({ valuesOverride }).prefault({}).describe(purpose);

const ingressHost: field.TextRule = (value) => field.dnsName(value.replace(/^\*\./, ""));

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
      hosts: z.array(field.text(ingressHost)).default([]).describe("The hosts to forward when `Proxied`."),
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
});

export type AddonSettings = z.output<typeof addonsSchema>;
