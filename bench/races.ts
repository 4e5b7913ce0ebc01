/**
 * A race compares `talos-fleet up` with Helm, or with the floor, at one size. Each side deploys the fleet once, on an
 * empty cluster of its own, and goes on to the other legs that were chosen. Only one cluster runs at a time.
 */
import { defaultParallel } from "../operations/shards/parallel";
import { ensureHelm, helmVersion } from "../sandbox/tools/helm";
import { type Contender, floorOfFirstUp, helmContender, talosFleetContender } from "./contenders";
import { alternate, run, settle, type Timing } from "./measure";
import type { Bench } from "./rows/row";

export type Leg = keyof Contender | "floor";

interface Race {
  readonly legs: Set<Leg>;
  /** An `up` with nothing changed in a fleet of one stack. */
  unsharded?: Timing;
}

type Results = Partial<Record<keyof Contender, Timing>> & { readonly first: Timing };

/** The most time that each leg may take, over Helm's. */
const againstHelm = { first: 1.5, unchanged: 0.5, edited: 8 };

/** How much a figure for each tenant or stack may grow and still count as flat. */
const flat = 1.2;

async function runLegs({ report, repeatSeconds }: Bench, contender: Contender, legs: Set<Leg>): Promise<Results> {
  await settle();
  const results: Results = { first: await run(contender.first) };
  report.timed(results.first);
  for (const leg of (["unchanged", "edited"] as const).filter((each) => legs.has(each))) {
    await settle();
    const [timing] = await alternate([contender[leg]], repeatSeconds);
    report.timed(timing);
    results[leg] = timing;
  }
  return results;
}

export class Races {
  private readonly bySize = new Map<number, Race>();
  private smallest?: { readonly tenants: number; readonly secondsEach: number; readonly mebibytesEach: number };

  at(tenants: number): Race {
    if (!this.bySize.has(tenants)) this.bySize.set(tenants, { legs: new Set() });
    return this.bySize.get(tenants)!;
  }

  /** From the smallest size up. */
  async run(bench: Bench): Promise<void> {
    for (const [tenants, race] of [...this.bySize].sort(([a], [b]) => a - b)) {
      const ours = race.legs.size > 0 ? await this.runOurs(bench, tenants, race) : undefined;
      if (race.unsharded || [...race.legs].some((leg) => leg !== "floor")) await runHelm(bench, tenants, race, ours);
      if (!ours || !race.legs.has("floor")) continue;
      const floor = await run(await floorOfFirstUp(bench.workshop, tenants));
      bench.report.timed(floor);
      bench.report.target(`${ours.first.label}: time over the floor's`, ours.first.seconds / floor.seconds, 1 / 3);
    }
  }

  private async runOurs(bench: Bench, tenants: number, { legs }: Race): Promise<Results> {
    const shards = Math.ceil(tenants / bench.shardSize);
    const results = await runLegs(bench, await talosFleetContender(bench.workshop, tenants, shards), legs);
    const { label, seconds, peakMiB } = results.first;
    const own = { tenants, secondsEach: seconds / tenants, mebibytesEach: peakMiB / Math.min(shards, defaultParallel) };
    const smallest = (this.smallest ??= own);
    const grown = (what: string, figure: "secondsEach" | "mebibytesEach") =>
      bench.report.target(`${label}: ${what} over that of ${smallest.tenants}`, own[figure] / smallest[figure], flat);
    if (smallest !== own) {
      grown("time per tenant", "secondsEach");
      grown("memory per running stack", "mebibytesEach");
    }
    return results;
  }
}

async function runHelm(bench: Bench, tenants: number, { legs, unsharded }: Race, ours?: Results): Promise<void> {
  const helm = await ensureHelm();
  bench.report.peer(helmVersion(helm));
  const needed = new Set<Leg>(unsharded ? [...legs, "unchanged"] : legs);
  const theirs = await runLegs(bench, await helmContender(bench.workshop, tenants, helm), needed);
  const compare = (leg: keyof Contender, timing: Timing) =>
    bench.report.target(`${timing.label}: time over Helm's`, timing.seconds / theirs[leg]!.seconds, againstHelm[leg]);
  for (const leg of legs) if (leg !== "floor") compare(leg, ours![leg]!);
  if (unsharded) compare("unchanged", unsharded);
}
