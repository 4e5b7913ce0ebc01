/** A fleet's status in Prometheus's text format. The names are public: see docs/reference/metrics.md. */
import { Gauge, Registry } from "prom-client";
import type { FleetStatus } from "../../operations/status/status";

type Sample = readonly [labels: Record<string, string>, value: number | boolean | undefined];

const severities = ["error", "waiting", "warning"] as const;

/** Each metric's help and samples. A sample without a value is left out, and samples with the same labels add up. */
function metricsOf(status: FleetStatus, now: number): Record<string, [help: string, samples: Sample[]]> {
  const { tenants, problems, unchecked, endDates, waves } = status;
  const pools = tenants.flatMap(({ tenant, pools: own }) =>
    own.map((facts) => ({ at: { tenant, pool: facts.name }, ...facts })),
  );
  const ends = endDates.flatMap(({ tenants: users, ...end }) =>
    (users.length > 0 ? users : [""]).map((tenant) => ({ at: { kind: end.kind, name: end.name, tenant }, ...end })),
  );
  const lastWave = waves?.at(-1);
  return {
    status_timestamp_seconds: ["When the status was read.", [[{}, Math.floor(now / 1000)]]],
    unchecked: ["How many kinds of object could not be read, and so were not judged.", [[{}, unchecked.length]]],
    problems: [
      "How many problems there are, those of goldens included.",
      severities.map((severity) => [{ severity }, problems.filter((it) => it.severity === severity).length]),
    ],
    tenant_info: [
      "A tenant's ring, and the Kubernetes version that its control plane runs.",
      tenants.map(({ tenant, ring = "", version = "", owner = "" }) => [{ tenant, ring, version, owner }, 1]),
    ],
    tenant_state: [
      "1 for the state that a tenant is in, and 0 for the others.",
      tenants.flatMap(({ tenant, state: own }) =>
        ["ok", ...severities].map((state): Sample => [{ tenant, state }, state === own]),
      ),
    ],
    tenant_hibernated: [
      "1 if a tenant is hibernated.",
      tenants.map((it) => [{ tenant: it.tenant }, it.hibernated ?? false]),
    ],
    tenant_problems: [
      "How many problems a tenant has at one link.",
      problems.flatMap(({ tenant, severity, link }): Sample[] => (tenant ? [[{ tenant, severity, link }, 1]] : [])),
    ],
    pool_info: [
      "The versions that a pool's new workers get.",
      pools.map(({ at, version = "", talosVersion = "" }) => [{ ...at, version, talos_version: talosVersion }, 1]),
    ],
    pool_workers: [
      "A pool's workers: desired, current, ready and up_to_date.",
      pools.flatMap(({ at, workers: { upToDate, ...rest } }) =>
        Object.entries({ ...rest, up_to_date: upToDate }).map(([state, count]): Sample => [{ ...at, state }, count]),
      ),
    ],
    pool_min_workers: ["A pool's minReplicas.", pools.map(({ at, minReplicas }) => [at, minReplicas])],
    pool_max_workers: ["A pool's maxReplicas.", pools.map(({ at, maxReplicas }) => [at, maxReplicas])],
    pool_rolling: [
      "1 while a pool has workers to replace.",
      pools.map(({ at, rollout }) => [at, rollout === "rolling"]),
    ],
    end_timestamp_seconds: [
      "The start of the last day of a version, a golden or a certificate that a tenant uses.",
      ends.map(({ at, date }) => [at, date === undefined ? undefined : Date.parse(date) / 1000]),
    ],
    end_due: ["1 if that day has passed, or is near enough to be warned of.", ends.map(({ at, due }) => [at, due])],
    rollout_halted: [
      "1 if the last wave halted or was reverted.",
      [[{}, waves && ["halted", "reverted"].includes(lastWave?.state ?? "")]],
    ],
  };
}

export function statusMetrics(status: FleetStatus, now: number): Promise<string> {
  const registry = new Registry();
  for (const [name, [help, all]] of Object.entries(metricsOf(status, now))) {
    const samples = all.filter(([, value]) => value !== undefined);
    if (!samples[0]) continue;
    const labelNames = Object.keys(samples[0][0]);
    const gauge = new Gauge({ name: `talos_fleet_${name}`, help, labelNames, registers: [registry] });
    for (const [labels, value] of samples) gauge.inc(labels, Number(value));
  }
  return registry.metrics();
}
