import { groupBy, some } from "../../operations/common/lists";
import { counted } from "../../operations/common/outcome";
import type { PoolFacts } from "../../operations/status/pools";
import type { Health, Status, TenantStatus } from "../../operations/status/report";
import { printable, table } from "../text";

export const stateText = ({ state, link, hibernated }: Health & { hibernated?: true }): string =>
  link ? `${state}: ${link}` : hibernated ? "hibernated" : state;

export const rolloutText = ({ rollout, workers }: PoolFacts): string =>
  rollout === "rolling"
    ? `${workers.upToDate}/${workers.desired} new, ${workers.current - workers.upToDate} old`
    : rollout;

function rowsOf(tenant: TenantStatus): string[][] {
  const { version = "-", wantedVersion = version, pools } = tenant;
  const total = (key: "ready" | "desired") => pools.reduce((sum, { workers }) => sum + workers[key], 0);
  const versions = version === wantedVersion ? version : `${version} -> ${wantedVersion}`;
  return [
    [tenant.tenant, versions, "", `${total("ready")}/${total("desired")}`, "", "", stateText(tenant)],
    ...pools.map((pool) => [
      `  ${pool.name}`,
      pool.version ?? "-",
      pool.talosVersion ?? "-",
      `${pool.workers.ready}/${pool.workers.desired}`,
      `${pool.minReplicas ?? "?"}-${pool.maxReplicas ?? "?"}`,
      rolloutText(pool),
      stateText(pool),
    ]),
  ];
}

/** One broken golden may be the cause in hundreds of pools. */
export const alikeProblems = (problems: Status["problems"]) => [
  ...groupBy(problems, (it) => `${it.severity} ${it.message} ${it.remedy}`).values(),
];

export function statusText({ tenants, problems, unchecked }: Status): string {
  const header = ["TENANT/POOL", "KUBERNETES", "TALOS", "READY", "BOUNDS", "ROLLOUT", "STATE"];
  const details = alikeProblems(problems).flatMap((group) => {
    const [{ severity, link, message, remedy }] = group;
    const places = group.flatMap(({ tenant, pool }) => (tenant ? [pool ? `${tenant}/${pool}` : tenant] : []));
    return [
      "",
      `${severity}: ${link}${places.length > 0 ? ` of ${some(places, 5)}` : ""}`,
      `  ${message}`,
      `  ${remedy}`,
    ];
  });
  const well = tenants.filter(({ state }) => state === "ok").length;
  return [
    tenants.length > 0 ? table(header, tenants.flatMap(rowsOf)) : "The cluster has no tenants of talos-fleet.",
    ...[
      ...details,
      ...unchecked.flatMap(({ what, reason }) => ["", `unchecked: ${what}: ${reason}`]),
      ...(tenants.length > 0 ? ["", `${well} of ${counted(tenants.length, "tenant")} ok.`] : []),
    ].map(printable),
  ].join("\n");
}
