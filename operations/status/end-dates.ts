/** The end dates of what runs. */
import { refOf } from "../../components/base/kubernetes/names";
import type { LiveView } from "../../components/live/view";
import type { Fleet } from "../../components/model/fleet/load";
import { endDatesSchema } from "../../components/model/platform/end-dates";
import { type EndDate, endDatesOf } from "../end-dates/model";
import { liveCatalogUses, liveUses } from "../end-dates/uses";
import { certificateUses } from "./certificate-ends";
import type { Status } from "./report";

interface Request {
  /** Without it, only the built-in dates are known. */
  readonly fleet?: Fleet;
  readonly day: string;
  /** Whether the status is of every tenant, so that a golden which none of them uses belongs in it. */
  readonly isWhole: boolean;
}

/** @param view The one that the status was made from. */
export function runningEndDates(view: LiveView, { tenants }: Status, { fleet, day, isWhole }: Request): EndDate[] {
  const settings = fleet?.platform.endDates ?? endDatesSchema.parse({});
  const goldens = fleet?.catalog?.goldens ?? [];
  const uses = tenants.flatMap(({ tenant }) => {
    const ref = refOf(tenant);
    return [...liveUses(settings, view, view.tenant(ref), goldens), ...certificateUses(view, ref)];
  });
  return endDatesOf([...uses, ...(isWhole ? liveCatalogUses(settings, view, goldens) : [])], day);
}
