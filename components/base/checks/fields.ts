/** The building blocks of the schemas. Each one words its own refusal. */
import * as z from "zod";
import { parseDuration } from "../values/duration";
import { isAddress } from "../values/network";
import { parseQuantity, type Quantity } from "../values/quantity";
import { parseVersion } from "../values/version";
import { show } from "./problems";
import { httpUrlProblem, urlCredentialProblem } from "./url";

/** Says what is wrong with a text and how to put it right, or nothing. */
export type TextRule = (text: string) => string | undefined;

function obeying<Schema extends z.ZodType<Quantity>>(schema: Schema, rule: TextRule): Schema {
  return schema.superRefine((value, context) => {
    const message = rule(String(value));
    if (message) context.addIssue({ code: "custom", message });
  });
}

export const text = (rule: TextRule) => obeying(z.string(), rule);
export const textOrNumber = (rule: TextRule) => obeying(z.union([z.string(), z.number()]), rule);

/** Lets a field be `""`, which Helm values use for "not set". */
export const orEmpty =
  (rule: TextRule): TextRule =>
  (value) =>
    value === "" ? undefined : rule(value);

/** A rule that says `"value" is not <expected>`. */
export const matching =
  (pattern: RegExp, expected: string): TextRule =>
  (value) =>
    pattern.test(value) ? undefined : `${show(value)} is not ${expected}.`;

const label = "[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?";

export const dnsLabel = matching(
  new RegExp(`^${label}$`),
  "a DNS label. Use up to 63 lower-case letters, digits and hyphens, with no hyphen at either end",
);

export const dnsName = matching(
  new RegExp(`^(?=.{1,253}$)${label}(?:\\.${label})*$`),
  "a DNS name. Use lower-case letters, digits, hyphens and dots, with no scheme or port",
);

export const objectName = matching(
  /^(?=.{1,253}$)[a-z0-9]+(?:(?:-+|\.)[a-z0-9]+)*$/,
  "the name of a Kubernetes object. Use up to 253 lower-case letters, digits, hyphens and dots",
);

export const labelName = matching(
  /^[A-Za-z0-9](?:[\w.-]{0,61}[A-Za-z0-9])?$/,
  "usable in a label. Use up to 63 letters, digits, hyphens, dots and underscores, with a letter or digit at each end",
);

export const oneLine = matching(/^[^\p{Cc}\p{Cs}\u2028\u2029]+$/u, "one line of text. Write it without line breaks");

export const ipAddress: TextRule = (value) =>
  isAddress(value) ? undefined : `${show(value)} is not an IP address. Write it like 10.96.0.10.`;

export const httpUrl: TextRule = httpUrlProblem;

const registryPath = "[A-Za-z0-9][A-Za-z0-9.-]*(?::\\d{1,5}(?=/|$))?(?:/[a-z0-9][a-z0-9._-]*)*";

export const repository: TextRule = (value) =>
  urlCredentialProblem(value) ??
  matching(
    new RegExp(`^${registryPath}/*$`),
    "a registry path. Write it like registry.example.org/talos/installer, with no scheme, tag or digest",
  )(value);

export const imageReference: TextRule = (value) =>
  urlCredentialProblem(value) ??
  matching(
    new RegExp(`^${registryPath}(?::\\w[\\w.-]{0,127})?(?:@sha256:[0-9a-f]{64})?$`),
    "an image reference. Write it like registry.example.org/name:tag, optionally with @sha256:<digest>",
  )(value);

export const kubernetesVersion: TextRule = (value) =>
  parseVersion(value) && !value.includes("-")
    ? undefined
    : `${show(value)} is not a Kubernetes version. Write a minor such as v1.35, or a patch such as v1.35.6.`;

/** A size in bytes, above zero. */
export const bytes: TextRule = (value) => {
  const size = /[mun]$/.test(value) ? undefined : parseQuantity(value);
  if (size?.gt(0) && size.lt(100_000) && /\d$/.test(value)) {
    return `${value} is too small: with no unit, it means bytes. Write ${value}Mi or ${value}Gi.`;
  }
  if (size)
    return size.gt(0) && size.lt(2 ** 63) ? undefined : `${show(value)} is out of range. Give a size above zero.`;
  const [, count, prefix] = /^([\d.]{1,20}) ?([kmgt])i?b?$/i.exec(value) ?? [];
  const remedy = prefix ? `Write ${count}${prefix.toUpperCase()}i` : "Write a number and a suffix, like 512Mi or 20Gi";
  return `${show(value)} is not a size that Kubernetes reads. ${remedy}.`;
};

/** A number of cores, zero included. */
export const coresOrZero: TextRule = (value) => {
  const count = /[A-Zk]i?$/.test(value) ? undefined : parseQuantity(value);
  if (!count) return `${show(value)} is not a number of cores. Write it like 2, 0.5 or 500m.`;
  if (count.gt(100_000)) return `${show(value)} is more cores than a machine has. For millicores, write ${value}m.`;
  return count.lt(0) ? `${show(value)} is negative. Give zero or more cores.` : undefined;
};

export const cores: TextRule = (value) =>
  coresOrZero(value) ??
  (parseQuantity(value)!.eq(0) ? `${show(value)} is zero. Give more than zero cores.` : undefined);

export const durationOrZero: TextRule = (value) =>
  parseDuration(value) === undefined
    ? `${show(value)} is not a duration. Write whole hours, minutes or seconds with their unit, like 90s, 20m or 1h30m.`
    : undefined;

export const duration: TextRule = (value) =>
  durationOrZero(value) ??
  (parseDuration(value) === 0 ? `${show(value)} would expire at once. Give a time above zero, like 5m.` : undefined);

export const countOrPercent: TextRule = (value) =>
  /^(\d{1,6}|(\d{1,2}|100)%)$/.test(value)
    ? undefined
    : `${show(value)} is not a count or a percentage. Write a whole number such as 2, or up to 100% such as 50%.`;

export const count = (min = 0) => z.int().min(min).max(100_000);

/** A map that the schema passes on without looking inside. */
export const freeform = () => z.record(z.string(), z.unknown());
