/** The parts of a plan that `up` applies alone: what needs no wave, and the renewals of signers. */
import { kinds } from "../../components/base/kubernetes/kinds";
import { refOf, secretNames } from "../../components/base/kubernetes/names";
import type { LiveCluster } from "../../components/live/cluster";
import { nextWindow } from "../../components/model/maintenance/calendar";
import { some } from "../common/lists";
import { urnPattern } from "../plan/members";
import type { PlanFinding } from "../plan/model";
import type { Planned } from "../plan/planner";
import { declaredIn, membersOf, narrowed } from "../rollout/members";

export interface Part {
  /** Absent if it is empty. */
  readonly settings: ReturnType<typeof narrowed>;
  /** What is left out. */
  readonly warnings: readonly PlanFinding[];
  /** What makes the command fail, although the part is applied. */
  readonly errors: readonly PlanFinding[];
}

const finding = (severity: PlanFinding["severity"], rule: string, tenants: readonly string[], message: string) =>
  tenants.length > 0 ? [{ severity, source: "gate" as const, rule, message: `${message}: ${some(tenants, 10)}.` }] : [];

/**
 * New and deleted tenants, and what is added or changed outside any tenant. Undefined if that is the whole plan, or if
 * the fleet has neither rings nor windows to keep.
 */
export function withoutWaves(whole: Planned): Part | undefined {
  const { tenants, steps } = whole.plan;
  const running = tenants.filter(({ action }) => action === "changed").map(({ tenant }) => tenant);
  const isPaced = membersOf(whole).some(({ ring, rings, maintenance }) => ring ?? maintenance ?? rings?.length);
  if (running.length === 0 || !isPaced) return undefined;
  const others = tenants.filter(({ action }) => action !== "changed");
  // A tenant that waits for its wave may still need what is deleted, such as a golden.
  const deleted = new Set(steps.filter(({ op }) => op === "delete").map(({ urn }) => urn));
  const settings = narrowed(whole, ({ targets, shared }) => [
    ...others.flatMap(({ tenant }) => targets.get(tenant) ?? []),
    ...shared.filter((urn) => !deleted.has(urn)).map(urnPattern),
  ]);
  const warnings = finding(
    "warning",
    "deferred",
    running,
    "The changes to these tenants are left to `talos-fleet rollout`",
  );
  return { settings, warnings, errors: [] };
}

/** A renewal comes 30 days before the certificate in use expires, and may wait this long for a window. */
const graceDays = 21;

/** A certificate that cannot be dated counts as overdue. */
async function isOverdue(live: LiveCluster, tenant: string, now: number): Promise<boolean> {
  const ref = refOf(tenant);
  const certificate = await live.get(kinds.Certificate, { ...ref, name: secretNames(ref).signer });
  return !(now - Date.parse(certificate?.status?.notBefore ?? "") < graceDays * 86_400_000);
}

/** The control planes whose only change is a renewed certificate of their signer. Rings, pauses and halts hold none back. */
export async function renewalsOf(
  live: LiveCluster,
  whole: Planned,
  ignoreWindows = false,
  now = Date.now(),
): Promise<Part> {
  const windows = new Map(membersOf(whole).map(({ tenant, maintenance }) => [tenant, maintenance]));
  const [due, early, stuck]: [string[], string[], string[]] = [[], [], []];
  for (const { tenant, alone } of declaredIn(whole).flatMap(({ renewals }) => renewals)) {
    const isOpen = ignoreWindows || nextWindow(windows.get(tenant), now).open;
    if (alone && isOpen) due.push(tenant);
    else if (await isOverdue(live, tenant, now)) (alone ? due : stuck).push(tenant);
    else early.push(tenant);
  }
  const settings = narrowed(whole, ({ renewals }) =>
    renewals.filter(({ tenant }) => due.includes(tenant)).map(({ urn }) => urnPattern(urn)),
  );
  const waiting = "These renewals wait for a window, or for another change of the control plane";
  const overdue =
    `These renewals are over ${graceDays} days old, and cannot be applied without another pending change of the ` +
    "control plane. Apply that or take it back, before the signer's certificate expires";
  return {
    settings,
    warnings: finding("warning", "renewal", early, waiting),
    errors: [
      ...finding("error", "renewal", stuck, overdue),
      // A preview that failed may have stopped short of a renewal.
      ...whole.plan.problems.filter(({ severity }) => severity === "error"),
    ],
  };
}
