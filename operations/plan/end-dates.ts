/** The end dates that are due in a fleet, as it is once a plan has been applied. */
import type { LiveCluster } from "../../components/live/cluster";
import { LiveView } from "../../components/live/view";
import type { Fleet } from "../../components/model/fleet/load";
import { type EndDate, endDatesOf } from "../end-dates/model";
import { catalogUses, declaredUses } from "../end-dates/uses";
import { certificateReads, certificateUses } from "../status/certificate-ends";

export interface PlanEndDates {
  /** Those that are due, in the whole fleet. Absent if there are none, or no fleet files. */
  readonly endDates?: readonly EndDate[];
  /** Why the certificates' ends are not among them. */
  readonly certificatesUnread?: string;
}

/** It needs no fleet, so it can run beside the preview. */
export const readCertificates = (live: LiveCluster): Promise<LiveView> => new LiveView(live).load({}, certificateReads);

export function dueIn(fleet: Fleet, view: LiveView, day: string): PlanEndDates {
  const settings = fleet.platform.endDates;
  const uses = fleet.tenants.flatMap(({ tenant }) => [
    ...declaredUses(settings, tenant),
    ...certificateUses(view, tenant.controlPlane.cluster),
  ]);
  const all = endDatesOf([...uses, ...catalogUses(settings, fleet.catalog?.goldens ?? [])], day);
  const endDates = all.filter(({ due }) => due);
  const [unread] = fleet.tenants.length > 0 ? view.unread.values() : [];
  return { ...(endDates.length > 0 && { endDates }), ...(unread && { certificatesUnread: unread }) };
}
