/** What a control plane and its pools must agree on. */
import * as z from "zod";
import * as field from "../../base/checks/fields";
import { ignoreRulesSchema } from "../../base/checks/hazards";
import { show } from "../../base/checks/problems";
import { alsoSpelt } from "../../base/checks/spellings";
import { parseDuration } from "../../base/values/duration";
import { isIPv4Range, networkOf, prefixLength } from "../../base/values/network";
import { featureGatesSchema } from "../platform/control-plane-schema";
import { outboundFields } from "../platform/outbound";
import { substrateClusterFields, substrateNames } from "../substrate/schema";
import { containerdSecret, talosSchema } from "../talos/schema";
import { labelsSchema } from "./labels";

const startupTimeout: field.TextRule = (value) => {
  const seconds = parseDuration(value);
  return seconds && seconds < 30
    ? `${show(value)} is less than Cluster API allows. Give at least 30s, or 0s to wait for ever.`
    : field.durationOrZero(value);
};

/** Set for the whole cluster, and again by any pool that differs. */
export const healthFields = {
  maxUnhealthy: [field.countOrPercent, "50%", "Healing stops while more workers than this are unhealthy."],
  nodeStartupTimeout: [startupTimeout, "20m", "How long a new worker may take to become a Node."],
  readyUnknownTimeout: [field.duration, "5m", "How long a Node may stay silent before it is replaced."],
  readyFalseTimeout: [field.duration, "10m", "How long a Node may stay unready before it is replaced."],
  maxNodeProvisionTime: [field.duration, "30m", "How long the autoscaler waits for a worker before it orders another."],
} as const;

function health(name: keyof typeof healthFields) {
  const [rule, usual, purpose] = healthFields[name];
  return field.textOrNumber(rule).default(usual).describe(purpose);
}

const range =
  (longestPrefix: number): field.TextRule =>
  (value) => {
    if (!isIPv4Range(value)) return `${show(value)} is not an IPv4 range. Write it like 10.243.0.0/16.`;
    if (networkOf(value) !== value) return `${show(value)} does not start its range. Write ${networkOf(value)}.`;
    const prefix = prefixLength(value);
    return prefix < 8 || prefix > longestPrefix
      ? `${show(value)} is not a usable size. Use a prefix from /8 to /${longestPrefix}.`
      : undefined;
  };

const clusterName = field.matching(
  /^[a-z](?:[a-z0-9-]{0,42}[a-z0-9])?$/,
  "a cluster name. Use up to 44 lower-case letters, digits and hyphens, starting with a letter and not ending in a hyphen",
);

export const clusterRefSchema = z.strictObject({
  name: field.text(clusterName).describe("The name of the cluster's objects, verbatim."),
  namespace: field.text(field.dnsLabel).describe("The management cluster's namespace that holds them."),
});

const generation = (purpose: string) => z.int().min(1).max(1000).default(1).describe(purpose);

export const tokensSchema = z.strictObject({
  bootstrapGeneration: generation("Raise by one to make a new bootstrap token and move the workers to it."),
  oldestValidBootstrapGeneration: generation("Bootstrap tokens of earlier generations are revoked."),
  talosGeneration: generation("Raise by one to make a new Talos token, which restarts the control plane's pods."),
});

export const clusterSchema = z.strictObject({
  ...clusterRefSchema.shape,
  labels: labelsSchema,
  version: field.text(field.kubernetesVersion).default("v1.35").describe("The Kubernetes minor, or an exact patch."),
  featureGates: featureGatesSchema,
  substrate: z.enum(substrateNames).default("kubevirt").describe("What runs the worker VMs. It cannot change."),
  ...substrateClusterFields,
  storageClass: field
    .optionalText(field.objectName)
    .describe(
      "The default class inside the tenant and for worker disks. By default replicated on `cozystack`. It cannot change.",
    ),
  network: z
    .strictObject({
      pods: field.text(range(24)).default("10.243.0.0/16").describe("The range of pod addresses."),
      services: field.text(range(28)).default("10.95.0.0/16").describe("The range of Service addresses."),
    })
    .prefault({})
    .describe("Ranges inside the tenant. They must avoid the management cluster's, and cannot change."),
  hibernated: z
    .boolean()
    .default(false)
    .describe("Stop the workers, the control plane and the controllers. The tenant keeps its data and its secrets."),
  credentialsGeneration: generation("Raise it to read the API address, the resolver and both CAs again."),
  tokens: tokensSchema
    .prefault({})
    .describe("The generations of the tokens with which workers join. `rotate` raises them."),
  talos: alsoSpelt(talosSchema.prefault({}).describe("The workers' operating system."), containerdSecret),
  ...outboundFields,
  nodeHealthCheck: z
    .strictObject({
      maxUnhealthy: health("maxUnhealthy"),
      nodeStartupTimeout: health("nodeStartupTimeout"),
      readyUnknownTimeout: health("readyUnknownTimeout"),
      readyFalseTimeout: health("readyFalseTimeout"),
    })
    .prefault({})
    .describe("When workers are replaced for being unhealthy."),
  maxNodeProvisionTime: health("maxNodeProvisionTime"),
  ignoreRules: ignoreRulesSchema,
});

export type ClusterSettings = z.output<typeof clusterSchema>;
export type TokenGenerations = z.output<typeof tokensSchema>;
