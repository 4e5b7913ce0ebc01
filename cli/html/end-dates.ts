import type { EndDate } from "../../operations/end-dates/model";
import { subjectOf, whenText } from "../end-dates";
import { tenantLinks } from "./fleet";
import { badge, type Content, html, section, table } from "./markup";

const when = (end: EndDate) =>
  badge(end.daysLeft === undefined ? "idle" : end.daysLeft < 0 ? "bad" : end.due ? "warn" : "good", whenText(end));

const dateText = ({ date, planned }: EndDate) => date && `${date}${planned ? " (planned)" : ""}`;

/** Every tenant has certificates of its own, so only those that are due are here. */
export function endDateSection(all: readonly EndDate[], certificatesUnread?: string): Content {
  const rows = all
    .filter(({ kind, due }) => due || kind !== "certificate")
    .map((end) => [subjectOf(end), dateText(end), when(end), tenantLinks(end.tenants, 2), end.due && end.remedy]);
  const known = table("End dates", ["What", "Last day", "When", "Used by", "What to do"], rows);
  const unread = certificatesUnread && html`<p>Those of certificates are not known. ${certificatesUnread}</p>`;
  return section("end-dates", "End dates", (known || unread) && [known, unread]);
}

/** What each tenant's details say of them, by `namespace/name`. */
export function endDatesByTenant(all: readonly EndDate[]): (tenant: string) => Content {
  const own = new Map<string, Content[][]>();
  for (const end of all) {
    for (const tenant of end.tenants)
      own.set(tenant, [...(own.get(tenant) ?? []), [subjectOf(end), dateText(end), when(end)]]);
  }
  return (tenant) =>
    own.has(tenant) && html`${table("End dates", ["What ends", "Last day", "When"], own.get(tenant) ?? [])}`;
}
