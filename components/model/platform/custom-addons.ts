/** The keys of an addon of the user's own. None has a default here, since a tenant's entry is merged over the platform's. */
import * as z from "zod";
import * as field from "../../base/checks/fields";
import { show } from "../../base/checks/problems";
import { urlCredentialProblem } from "../../base/checks/url";

const repository: field.TextRule = (value) => {
  if (value.startsWith("oci://")) return urlCredentialProblem(value) ?? field.repository(value.slice("oci://".length));
  if (/^https?:\/\//.test(value)) return field.httpUrl(value);
  return `${show(value)} is not a chart repository. Write it like https://charts.example.org or oci://registry.example.org/charts.`;
};

const exactVersion = field.matching(
  /^v?\d{1,9}\.\d{1,9}\.\d{1,9}(?:-[0-9A-Za-z.-]{1,100})?(?:\+[0-9A-Za-z.-]{1,100})?$/,
  "an exact version. Write it like 1.2.3, since a range would let tenants change with no plan",
);

const chartName = field.matching(
  /^[A-Za-z0-9][\w.-]{0,249}$/,
  "a chart's name. Give the name alone, and what comes before it as the repository",
);

const secretName = (purpose: string) => field.text(field.objectName).optional().describe(purpose);

const customAddonSchema = z.strictObject({
  enabled: z.boolean().optional().describe("Install it. By default true."),
  repository: field
    .text(repository)
    .optional()
    .describe("Required. The chart's repository, as an `https://` or `oci://` address."),
  chart: field.text(chartName).optional().describe("The chart's name. By default the addon's."),
  version: field.text(exactVersion).optional().describe("Required. The chart's exact version."),
  namespace: field
    .text(field.dnsLabel)
    .optional()
    .describe("The namespace inside the tenant, which is created. By default the addon's name."),
  values: field.freeform().optional().describe("Helm values."),
  valuesSecret: secretName(
    "A Secret in the tenant's namespace whose key values.yaml holds more values. Those of `values` win.",
  ),
  repositorySecret: secretName("A Secret in the tenant's namespace with which Flux logs in to the repository."),
  dependsOn: z
    .array(field.text(field.labelName))
    .optional()
    .describe("The addons to install first, each by its key under `addons` or `addons.custom`. Cilium always is."),
  images: z
    .array(field.text(field.imageReference))
    .optional()
    .describe("The images that the chart runs, for `mirror-list`. It changes no object."),
});

export const customAddonsSchema = z.record(field.text(field.dnsLabel), customAddonSchema).optional();

export type CustomAddonSettings = z.output<typeof customAddonSchema>;
