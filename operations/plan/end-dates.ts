/** The end dates that are due in a fleet, as it is once a plan has been applied. */
import type { LiveCluster } from "../../components/live/cluster";
import { LiveView } from "../../components/live/view";
import type { Fleet } from "../../components/model/fleet/load";
import { type Lifespans, lifespansOf } from "../../components/model/tenant/lifespans";
import { type EndDate, endDatesOf, type Use } from "../end-dates/model";
import { catalogUses, declaredUses } from "../end-dates/uses";
import { certificateReads, certificateUses } from "../status/certificate-ends";

export interface PlanEndDates {
  /** Those that are due, in the whole fleet. Absent if there are none. */
  readonly endDates?: readonly EndDate[];
  /** Why the certificates' ends are not among them. */
  readonly certificatesUnread?: string;
}

/** It needs no fleet, so it can run beside the preview. */
export const readCertificates = (live: LiveCluster): Promise<LiveView> => new LiveView(live).load({}, certificateReads);

/** @param ofCatalog What the goldens use, which only a fleet's files tell. */
export function dueIn(
  tenants: readonly Lifespans[],
  view: LiveView,
  day: string,
  ofCatalog: readonly Use[] = [],
): PlanEndDates {
  const uses = tenants.flatMap((each) => [...declaredUses(each), ...certificateUses(view, each.tenant)]);
  const endDates = endDatesOf([...uses, ...ofCatalog], day).filter(({ due }) => due);
  const [unread] = tenants.length > 0 ? view.unread.values() : [];
  return { ...(endDates.length > 0 && { endDates }), ...(unread && { certificatesUnread: unread }) };
}

export function dueInFleet({ tenants, platform, catalog }: Fleet, view: LiveView, day: string): PlanEndDates {
  const lifespans = tenants.map(({ tenant }) => lifespansOf(tenant));
  return dueIn(lifespans, view, day, catalogUses(platform.endDates, catalog?.goldens ?? []));
}
