/** The settings of a control plane that a tenant may give, and for which the platform may give defaults. */
import * as z from "zod";
import * as field from "../../base/checks/fields";
import { switchIsText } from "../../base/checks/normalise";
import { show } from "../../base/checks/problems";
import { refusedKeys, wrongType } from "../../base/checks/shape";
import { alsoSpelt, type Spelling } from "../../base/checks/spellings";
import { isIPv4Range, networkOf } from "../../base/values/network";
import { misplacedPlacementKeys, placementFields, shortSelector } from "./placement";

const flag: field.TextRule = (value) =>
  /^--[a-z0-9][a-z0-9-]*(=\P{Cc}*)?$/u.test(value)
    ? undefined
    : `${show(value.split(/[=\s]/)[0])} is not written as one flag on one line. Write --name=value.`;

export const flagsSchema = z.array(field.text(flag));

export const companionFlags = {
  extraArgs: flagsSchema
    .optional()
    .describe("More flags, each as `--name=value`. A tenant's join the platform's, and win where both name a flag."),
};

const evictions: field.TextRule = (value) =>
  field.countOrPercent(value) ??
  (parseInt(value) === 0 ? `${show(value)} would keep a node from ever being drained. Give at least 1.` : undefined);

/** A default would hide the platform's value. */
const inheriting = <Schema extends z.ZodType>(schema: z.ZodDefault<Schema>) =>
  schema.unwrap().optional().describe(schema.description!);

export const placementSchema = alsoSpelt(
  z
    .strictObject({
      nodeSelector: inheriting(placementFields.nodeSelector),
      tolerations: inheriting(placementFields.tolerations),
      spread: inheriting(placementFields.spread),
      spreadRequired: z
        .boolean()
        .optional()
        .describe("Leave a pod pending rather than spread unevenly. By default false."),
      disruptionBudget: z
        .strictObject({
          maxUnavailable: field.textOrNumber(evictions).describe("How many pods, or what share, may be down at once."),
        })
        .register(wrongType, { message: "This is not a map. Write {maxUnavailable: 1}, or remove it for no budget." })
        .register(refusedKeys, {
          minAvailable:
            "A budget here says how many pods may be down, and not how many must stay. Give that as maxUnavailable.",
        })
        .optional()
        .describe("Limits how many of the pods a drain of the management cluster's nodes evicts."),
    })
    .register(refusedKeys, misplacedPlacementKeys)
    .optional()
    .describe("Where on the management cluster the control plane's pods run. Each key replaces the platform's."),
  shortSelector,
);

export const auditLevels = ["None", "Metadata", "Request", "RequestResponse"] as const;

/** A Policy that is pasted straight under `audit`. */
const barePolicy: Spelling = (controlPlane) => {
  if (controlPlane.get("audit", "rules") === undefined) return;
  for (const key of ["apiVersion", "kind", "metadata", "rules", "omitStages", "omitManagedFields"])
    controlPlane.move(["audit", key], ["audit", "policy", key]);
};

export const auditSchema = alsoSpelt(
  z
    .strictObject({
      level: z
        .enum(auditLevels)
        .optional()
        .describe("How much of each request is logged. Secrets, ConfigMaps and tokens never get more than Metadata."),
      policy: field.freeform().optional().describe("A whole `audit.k8s.io/v1` Policy, in place of `level`."),
    })
    .register(wrongType, { message: "This is not a map. Write {level: Metadata}, or a whole Policy under policy." })
    .optional()
    .describe("The API server's audit log, which goes to its standard output. A tenant's replaces the platform's."),
  barePolicy,
);

const sourceRange: field.TextRule = (value) => {
  if (!isIPv4Range(value)) return `${show(value)} is not an IPv4 range. Write it like 192.0.2.0/24, or 192.0.2.7/32.`;
  return networkOf(value) === value ? undefined : `${show(value)} does not start its range. Write ${networkOf(value)}.`;
};

const annotationKey: field.TextRule = (key) =>
  field.labelKey(key) ??
  (/^(pulumi\.com|talos-fleet)\//.test(key) ? `${show(key)} is set by talos-fleet. Remove it.` : undefined);

export const exposureFields = {
  type: z
    .enum(["Ingress", "Gateway", "LoadBalancer", "None"])
    .optional()
    .describe("What serves the API at the tenant's `host`. By default Ingress."),
  gateway: z
    .strictObject({
      name: field.text(field.objectName).describe("The Gateway's name."),
      namespace: field.text(field.dnsLabel).optional().describe("Its namespace. By default the tenant's."),
      sectionName: field.text(field.objectName).optional().describe("Its listener. By default each that fits."),
    })
    .optional()
    .describe("For the type Gateway: a Gateway that passes TLS through on port 443."),
  sourceRanges: z
    .array(field.text(sourceRange))
    .optional()
    .describe("For the type LoadBalancer: the only addresses that may connect. By default any."),
  serviceAnnotations: z
    .record(field.text(annotationKey), field.text(field.orEmpty(field.oneLine)).register(switchIsText))
    .optional()
    .describe("For the type LoadBalancer: annotations of its Service, such as one that picks an address."),
  nodePorts: z
    .boolean()
    .optional()
    .describe("For the type LoadBalancer: open a port on every node, as some load balancers need. By default false."),
  workerRanges: z
    .array(field.text(sourceRange))
    .optional()
    .describe("On Proxmox: the only addresses that may reach the workers' load balancer, which has the signer's port."),
};

export const encryptionModes = ["None", "DecryptOnly", "Encrypt"] as const;

export const encryptionSchema = z
  .strictObject({
    mode: z
      .enum(encryptionModes)
      .describe(
        "With `DecryptOnly` the API servers hold the key, and write in clear. A tenant that runs gets to `Encrypt` " +
          "through it, and never goes back to `None`.",
      ),
  })
  .register(wrongType, {
    message:
      "This is not a map. Write {mode: Encrypt} for a new tenant, and first {mode: DecryptOnly} for one that runs.",
  })
  .optional()
  .describe("Encrypts the tenant's Secrets in its DataStore, with a key that is made once and kept in state.");

const gateName = field.matching(/^[A-Z][A-Za-z0-9]{0,99}$/, "the name of a feature gate. Write it like ImageVolume");

export const featureGatesSchema = z
  .record(field.text(gateName), z.boolean())
  .optional()
  .describe(
    "Kubernetes feature gates for the API server, controller manager, scheduler and kubelets. A tenant's join the " +
      "platform's. A change replaces every worker.",
  );

/** Reads the keys that belong beside `controlPlane` from inside it too. */
export const underControlPlane: Spelling = (map) => {
  for (const key of ["encryption", "featureGates"]) map.move(["controlPlane", key], [key]);
};

export const controlPlaneDefaults = {
  controlPlane: alsoSpelt(
    z
      .strictObject({
        placement: placementSchema,
        audit: auditSchema,
        exposure: z.strictObject(exposureFields).optional().describe("How tenants' APIs are reached from outside."),
        controllerManager: z
          .strictObject(companionFlags)
          .optional()
          .describe("Flags for the controller manager of every tenant."),
        scheduler: z.strictObject(companionFlags).optional().describe("Flags for the scheduler of every tenant."),
      })
      .optional()
      .describe("Defaults for every tenant's `controlPlane`."),
    underControlPlane,
  ),
  encryption: encryptionSchema,
  featureGates: featureGatesSchema,
};
