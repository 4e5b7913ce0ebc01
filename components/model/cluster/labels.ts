/** The labels that users give a tenant. They go on its objects' own metadata, and never into a spec. */
import * as z from "zod";
import * as field from "../../base/checks/fields";
import { show } from "../../base/checks/problems";

/** Controllers select objects by labels of these domains, so a stray one could hand an object to the wrong owner. */
const reservedDomain = /(^|\.)(talos-fleet|x-k8s\.io|cozystack\.io|fluxcd\.io|clastix\.io|pulumi\.com)\//;
const reservedKeys = ["name", "instance", "managed-by"].map((name) => `app.kubernetes.io/${name}`);

const ownKey: field.TextRule = (key) =>
  field.labelKey(key) ??
  (reservedDomain.test(key) || reservedKeys.includes(key)
    ? `${show(key)} is read by talos-fleet or a controller. Use a key of your own, such as example.org/${key.split("/")[1]}.`
    : undefined);

export const labelsSchema = z
  .record(field.text(ownKey), field.text(field.orEmpty(field.labelName)))
  .optional()
  .describe("Labels for the tenant's objects on the management cluster, by which `--selector` picks tenants.");
