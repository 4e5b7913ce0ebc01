/** End dates in words, for every report that has them. */
import type { Command } from "commander";
import { products } from "../components/model/platform/end-dates";
import { groupBy, some } from "../operations/common/lists";
import { counted } from "../operations/common/outcome";
import type { EndDate } from "../operations/end-dates/model";
import { item, type Line, type Quote } from "./plan/sections";
import { sectionText } from "./plan/terminal";
import { printable } from "./text";

export const withAsOf = (command: Command): Command =>
  command.option("--as-of <date>", "count end dates from this day (default: TALOS_FLEET_AS_OF, or today)");

export function subjectOf({ kind, name }: Pick<EndDate, "kind" | "name">, quote: Quote = String): string {
  if (kind === "certificate") return `The ${name}`;
  return `${kind === "golden" ? "Golden" : products[kind]} ${quote(name)}`;
}

export function whenText({ daysLeft }: Pick<EndDate, "daysLeft">): string {
  if (daysLeft === undefined) return "not known";
  if (daysLeft === 0) return "today";
  return daysLeft < 0 ? `${counted(-daysLeft, "day")} ago` : `in ${counted(daysLeft, "day")}`;
}

function sentence(end: EndDate, quote: Quote): string {
  const past = (end.daysLeft ?? 0) < 0;
  const support = end.planned
    ? `${past ? "was" : "is"} planned to lose support`
    : past
      ? "lost support"
      : "loses support";
  const verbs = {
    kubernetes: `${support} after`,
    talos: `${support} after`,
    golden: `${past ? "was" : "is"} deprecated after`,
    certificate: `${past ? "expired" : "expires"} on`,
  };
  return `${subjectOf(end, quote)} ${verbs[end.kind]} ${end.date}, ${whenText(end)}.`;
}

/** Those that are due. Each tenant's certificate has a day of its own, so only the first of each sort is spelt out. */
export function endDateLines(all: readonly EndDate[] = [], quote: Quote = printable): Line[] {
  const due = all.filter((end) => end.due);
  return [...groupBy(due, ({ kind, name, remedy }) => `${kind} ${name} ${remedy}`).values()].flatMap(
    ([end, ...rest]) => {
      const named = (tenants: readonly string[]) =>
        `${counted(tenants.length, "tenant")}: ${some(tenants.map(quote))}.`;
      const later = rest.flatMap(({ tenants }) => tenants);
      return item(sentence(end, quote), [
        end.tenants.length > 0 ? named(end.tenants) : "No pool uses it.",
        ...(later.length > 0 ? [`After that, ${named(later)}`] : []),
        end.remedy,
      ]);
    },
  );
}

/** To standard error, which leaves the result the same on every day. */
export function warnOfEndDates(all: readonly EndDate[] | undefined, certificatesUnread?: string): void {
  const unread = certificatesUnread
    ? item(`Those of certificates are not known. ${printable(certificatesUnread)}`)
    : [];
  const lines = [...endDateLines(all), ...unread];
  if (lines.length > 0) console.error(`${sectionText({ title: "End dates", lines })}\n`);
}
