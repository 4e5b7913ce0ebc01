import * as z from "zod";
import { addressForName } from "../../base/checks/cautions";
import * as field from "../../base/checks/fields";
import { alsoSpelt } from "../../base/checks/spellings";
import { customAddonsSchema } from "../platform/custom-addons";
import { singleHost } from "./spellings";

const enabled = z.boolean().default(false).describe("Whether to install this addon in the tenant.");
const valuesOverride = field
  .freeform()
  .default({})
  .describe(
    "Helm values that are merged over those which talos-fleet computes. On `cozystack`, they go under the chart's name.",
  );

const optional = (purpose: string) => z.strictObject({ enabled, valuesOverride }).prefault({}).describe(purpose);
const implied = (purpose: string) => z.strictObject({ valuesOverride }).prefault({}).describe(purpose);

const ingressHost = field.cautioned((value) => field.dnsName(value.replace(/^\*\./, "")), addressForName);

export const addonsSchema = z.strictObject({
  cilium: implied("Cilium provides the tenant's pod network. It is always installed."),
  coredns: implied("CoreDNS answers DNS queries inside the tenant. It is always installed."),
  gatewayAPI: z
    .strictObject({ enabled })
    .prefault({})
    .describe("This installs the Gateway API's CRDs, and makes Cilium serve them."),
  certManager: optional("cert-manager issues and renews certificates inside the tenant."),
  ingressNginx: z
    .strictObject({
      enabled,
      valuesOverride,
      exposeMethod: z
        .enum(["Proxied", "LoadBalancer"])
        .default("Proxied")
        .describe(
          "With `Proxied`, traffic arrives through the management cluster's ingress. With `LoadBalancer`, ingress-nginx has a load balancer of its own.",
        ),
      onEveryNode: z
        .boolean()
        .default(false)
        .describe("Run it on every node, whatever the pools' roles. `adopt` sets this, as Cozystack runs it so."),
      hosts: alsoSpelt(
        z
          .array(field.text(ingressHost))
          .default([])
          .describe(
            "The hosts that the management cluster's ingress forwards to the tenant, if `exposeMethod` is `Proxied`.",
          ),
        singleHost,
      ),
    })
    .prefault({})
    .describe("ingress-nginx serves the tenant's Ingresses. It runs on the pools that have the role `ingress-nginx`."),
  ouroboros: optional(
    "Ouroboros lets pods reach their own ingress hosts under the PROXY protocol. It needs `ingressNginx`.",
  ),
  gpuOperator: optional(
    "NVIDIA's GPU operator offers the workers' GPUs to pods. The driver must come from the pool's image.",
  ),
  hami: optional("HAMi shares one GPU between pods. It needs `gpuOperator`."),
  velero: optional("Velero backs up objects and volumes from inside the tenant."),
  fluxcd: optional("This installs a Flux inside the tenant, for the tenant's own use."),
  monitoringAgents: optional("These agents send metrics and logs to the platform's monitoring stack."),
  verticalPodAutoscaler: implied(
    "The Vertical Pod Autoscaler adjusts the requests of pods. It is installed whenever `monitoringAgents` is.",
  ),
  custom: customAddonsSchema.describe(
    "Your own Helm charts, each under a name that you choose. They are merged key by key over the platform's.",
  ),
});

export type AddonSettings = z.output<typeof addonsSchema>;
