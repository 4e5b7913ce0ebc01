import { groupBy, some } from "../../operations/common/lists";
import { counted } from "../outcome";
import { printable, table } from "../text";
import type { PoolFacts } from "../../operations/status/pools";
import type { Health, Status, TenantStatus } from "../../operations/status/report";

const stateText = ({ state, link }: Health) => (link ? `${state}: ${link}` : state);

const rolloutText = ({ rollout, workers }: PoolFacts) =>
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

export function statusText({ tenants, problems, unchecked }: Status): string {
  const header = ["TENANT/POOL", "KUBERNETES", "TALOS", "READY", "BOUNDS", "ROLLOUT", "STATE"];
  // One broken golden may be the cause in hundreds of pools.
  const alike = [...groupBy(problems, (it) => `${it.severity} ${it.message} ${it.remedy}`).values()];
  const details = alike.flatMap((group) => {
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
