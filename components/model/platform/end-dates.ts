/** When versions of Kubernetes and Talos stop getting fixes. Only reports read these, so an entry may be corrected. */
import * as z from "zod";
import * as field from "../../base/checks/fields";
import { type Report, show } from "../../base/checks/problems";
import { repeats } from "../../base/values/data";
import { minorOf, parseVersion } from "../../base/values/version";

export const products = { kubernetes: "Kubernetes", talos: "Talos" } as const;

export type Product = keyof typeof products;

export interface SupportEnd {
  /** The last day of support, in UTC. */
  readonly date: string;
  /** Set if its source gave it as a plan, which may have moved. */
  readonly planned?: true;
}

const builtIn: Readonly<Record<Product, Readonly<Record<string, SupportEnd>>>> = {
  // The Kubernetes project's release schedule: schedule.yaml and eol.yaml in data/releases of kubernetes/website.
  kubernetes: {
    "v1.28": { date: "2024-10-22" },
    "v1.29": { date: "2025-02-28" },
    "v1.30": { date: "2025-07-15" },
    "v1.31": { date: "2025-11-11" },
    "v1.32": { date: "2026-02-28" },
    "v1.33": { date: "2026-06-28" },
    "v1.34": { date: "2026-10-27" },
    "v1.35": { date: "2027-02-28" },
    "v1.36": { date: "2027-06-28" },
    "v1.37": { date: "2027-10-28" },
  },
  // Sidero Labs' support matrix. A minor's community support ends with the release of the next.
  talos: {
    "v1.9": { date: "2025-04-30" },
    "v1.10": { date: "2025-09-01" },
    "v1.11": { date: "2025-12-22" },
    "v1.12": { date: "2026-04-27" },
    "v1.13": { date: "2026-08-27", planned: true },
    "v1.14": { date: "2026-12-27", planned: true },
  },
};

export const minorRule =
  (product: Product, example: string): field.TextRule =>
  (value) =>
    minorOf(value).replace("v", "") === value.replace("v", "") && parseVersion(value)
      ? undefined
      : `${show(value)} is not a ${products[product]} minor. Write it like ${example}.`;

const dates = (product: Product, example: string) =>
  z
    .record(field.text(minorRule(product, example)), field.text(field.date))
    .default({})
    .describe(`The last day of support for each ${products[product]} minor, over the built-in dates.`);

export const endDatesSchema = z.strictObject({
  kubernetes: dates("kubernetes", "v1.35"),
  talos: dates("talos", "v1.13"),
  warnDays: field.count().default(90).describe("How many days ahead a version's or a golden's end is reported."),
});

export type EndDateSettings = z.output<typeof endDatesSchema>;

export function checkEndDates(settings: EndDateSettings, report: Report): void {
  for (const product of Object.keys(products) as Product[]) {
    const minors = Object.keys(settings[product]);
    for (const i of repeats(minors, minorOf))
      report.at(product, minors[i]!).error("duplicate", `${minorOf(minors[i]!)} is given twice. Remove one.`);
  }
}

/** Undefined for a minor that neither the platform nor this release has a date for. */
export function supportEnd(settings: EndDateSettings, product: Product, version: string): SupportEnd | undefined {
  const minor = minorOf(version);
  const own = Object.entries(settings[product]).find(([given]) => minorOf(given) === minor);
  return own ? { date: own[1] } : builtIn[product][minor];
}
