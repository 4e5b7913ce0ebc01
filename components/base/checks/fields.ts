/** The building blocks of the schemas. Each one words its own refusal. */
import * as z from "zod";
import { parseDuration } from "../values/duration";
import { isAddress } from "../values/network";
import { parseQuantity, type Quantity } from "../values/quantity";
import { parseVersion } from "../values/version";
import * as cautions from "./cautions";
import { switchIsText } from "./normalise";
import { show } from "./problems";
import { httpUrlProblem, urlCredentialProblem } from "./url";

/** Says what is wrong with a text and how to put it right, or nothing. */
export type TextRule = ((text: string) => string | undefined) & { readonly cautions?: readonly cautions.Caution[] };

/** The same rule, and hazards among the texts that it accepts. */
export const cautioned = (rule: TextRule, ...more: readonly cautions.Caution[]): TextRule =>
  Object.assign((value: string) => rule(value), { cautions: [...(rule.cautions ?? []), ...more] });

/** More than an object on the API server holds. A regular expression's stack grows with its text, and has a limit. */
export const longestText = 2_000_000;

function obeying<Schema extends z.ZodType<Quantity>>(schema: Schema, rule: TextRule): Schema {
  const checked = schema.superRefine((value, context) => {
    const written = String(value);
    const message =
      written.length > longestText ? `The text has more than ${longestText} characters. Shorten it.` : rule(written);
    if (message) context.addIssue({ code: "custom", message });
  });
  if (!rule.cautions?.length) return checked;
  cautions.cautionChecks.add(checked as z.ZodType, {
    check(written, report) {
      if (written === "" || written.length > longestText) return;
      for (const { rule: name, problem, canonical } of rule.cautions!) {
        const message = problem(written);
        if (message && !rule(written)) return report.hazard(name, message, canonical?.(written) ?? written);
      }
    },
  });
  return checked;
}

export const text = (rule: TextRule) => obeying(z.string(), rule);
export const anyText = () => text(() => undefined);
export const textOrNumber = (rule: TextRule) => obeying(z.union([z.string(), z.number()]), rule);

/** Lets a field be `""`, which Helm values use for "not set". */
export const orEmpty = (rule: TextRule): TextRule =>
  Object.assign((value: string) => (value === "" ? undefined : rule(value)), { cautions: rule.cautions });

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

/** A name that is looked up, or that an Ingress serves. */
export const hostName = cautioned(dnsName, cautions.addressForName);

export const objectName = matching(
  /^(?=.{1,253}$)[a-z0-9]+(?:(?:-+|\.)[a-z0-9]+)*$/,
  "the name of a Kubernetes object. Use up to 253 lower-case letters, digits, hyphens and dots",
);

export const labelName = matching(
  /^[A-Za-z0-9](?:[\w.-]{0,61}[A-Za-z0-9])?$/,
  "usable in a label. Use up to 63 letters, digits, hyphens, dots and underscores, with a letter or digit at each end",
);

/** The value of a label or a taint, which is often `true` and seldom in quotes. */
export const labelValue = () => text(orEmpty(labelName)).register(switchIsText);

export const labelKey = matching(
  /^(?:(?=[^/]{1,253}\/)[a-z0-9]+(?:(?:-+|\.)[a-z0-9]+)*\/)?[A-Za-z0-9](?:[\w.-]{0,61}[A-Za-z0-9])?$/,
  "the key of a label. Write up to 63 letters, digits, hyphens, dots and underscores, optionally after a domain and a slash",
);

export const oneLine = matching(/^[^\p{Cc}\p{Cs}\u2028\u2029]+$/u, "one line of text. Write it without line breaks");

export const ipAddress = cautioned(
  (value) => (isAddress(value) ? undefined : `${show(value)} is not an IP address. Write it like 10.96.0.10.`),
  cautions.oddAddress,
);

export const httpUrl = cautioned(httpUrlProblem, cautions.oddUrl);

const registryPath = "[A-Za-z0-9][A-Za-z0-9.-]*(?::\\d{1,5}(?=/|$))?(?:/[a-z0-9][a-z0-9._-]*)*";

const repositoryProblem: TextRule = (value) =>
  urlCredentialProblem(value) ??
  matching(
    new RegExp(`^${registryPath}/*$`),
    "a registry path. Write it like registry.example.org/talos/installer, with no scheme, tag or digest",
  )(value);

export const repository = cautioned(repositoryProblem, cautions.oddHost);

export const imageReference: TextRule = (value) =>
  urlCredentialProblem(value) ??
  matching(
    new RegExp(`^${registryPath}(?::\\w[\\w.-]{0,127})?(?:@sha256:[0-9a-f]{64})?$`),
    "an image reference. Write it like registry.example.org/name:tag, optionally with @sha256:<digest>",
  )(value);

const versionProblem: TextRule = (value) =>
  parseVersion(value) && !value.includes("-")
    ? undefined
    : `${show(value)} is not a Kubernetes version. Write a minor such as v1.35, or a patch such as v1.35.6.`;

export const kubernetesVersion = cautioned(versionProblem, cautions.versionZero);

const bytesProblem: TextRule = (value) => {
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

/** A size in bytes, above zero. */
export const bytes = cautioned(bytesProblem, cautions.numberZero, cautions.hugeSize);

const coresProblem: TextRule = (value) => {
  const count = /[A-Zk]i?$/.test(value) ? undefined : parseQuantity(value);
  if (!count) return `${show(value)} is not a number of cores. Write it like 2, 0.5 or 500m.`;
  if (count.gt(100_000)) return `${show(value)} is more cores than a machine has. For millicores, write ${value}m.`;
  return count.lt(0) ? `${show(value)} is negative. Give zero or more cores.` : undefined;
};

/** A number of cores, zero included. */
export const coresOrZero = cautioned(coresProblem, cautions.numberZero, cautions.finerThanMillicores);

export const cores = cautioned(
  (value) =>
    coresOrZero(value) ??
    (parseQuantity(value)!.eq(0) ? `${show(value)} is zero. Give more than zero cores.` : undefined),
  cautions.numberZero,
  cautions.finerThanMillicores,
);

export const durationOrZero: TextRule = (value) =>
  parseDuration(value) === undefined
    ? `${show(value)} is not a duration. Write whole hours, minutes or seconds with their unit, like 90s, 20m or 1h30m.`
    : undefined;

export const duration: TextRule = (value) =>
  durationOrZero(value) ??
  (parseDuration(value) === 0 ? `${show(value)} would expire at once. Give a time above zero, like 5m.` : undefined);

export const date: TextRule = (value) =>
  z.iso.date().safeParse(value).success ? undefined : `${show(value)} is not a date. Write it like 2027-06-30.`;

const countOrPercentProblem: TextRule = (value) =>
  /^(\d{1,6}|(\d{1,2}|100)%)$/.test(value)
    ? undefined
    : `${show(value)} is not a count or a percentage. Write a whole number such as 2, or up to 100% such as 50%.`;

export const countOrPercent = cautioned(countOrPercentProblem, cautions.numberZero);

export const count = (min = 0) => z.int().min(min).max(100_000);

/** A map that the schema passes on without looking inside. */
export const freeform = () => z.record(z.string(), z.unknown());

/** May be absent or empty. */
export const optionalText = (rule: TextRule) => text(orEmpty(rule)).optional();

/** The same, and may be written as a number. */
export const optionalAmount = (rule: TextRule) => textOrNumber(orEmpty(rule)).optional();
