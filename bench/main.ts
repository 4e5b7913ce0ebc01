import { once } from "node:events";
import { rmSync } from "node:fs";
import { Command, CommanderError, InvalidArgumentError } from "commander";
import { exitStatus } from "../cli/outcome";
import { wholeNumber } from "../cli/plan/options";
import { Races } from "./races";
import { Report } from "./report";
import { backup } from "./rows/backup";
import { classes, diff } from "./rows/classes";
import { render, stream, validate } from "./rows/files";
import { impact } from "./rows/impact";
import { plan } from "./rows/plan";
import { preview } from "./rows/preview";
import type { Measurement, Row } from "./rows/row";
import { edit, floor, noop, unsharded, up } from "./rows/up";
import { Workshop } from "./workshop";

/** In the order in which they run. `impact`, `backup` and the races discard the cluster that the others were set up in. */
const rows = new Map<string, Row>(
  Object.entries({
    validate,
    classes,
    diff,
    render,
    stream,
    unsharded,
    preview,
    plan,
    impact,
    backup,
    up,
    noop,
    edit,
    floor,
  }),
);

type Choice = ReadonlyMap<string, readonly number[]>;

interface Options {
  readonly save?: string;
  readonly repeatSeconds: number;
  readonly shardSize: number;
  readonly pause?: boolean;
}

function choose(text: string, earlier: Choice = new Map()): Choice {
  const [name = "", sizes] = text.split(/=(.*)/);
  const row = rows.get(name);
  if (!row) throw new InvalidArgumentError(`Give one of ${[...rows.keys()].join(", ")}.`);
  return new Map(earlier).set(name, [...new Set(sizes?.split(",").map(wholeNumber(1)) ?? row.sizes)]);
}

async function benchmark(choice: Choice, { save, pause, ...settings }: Options): Promise<void> {
  if (process.platform !== "linux") throw new Error("The benchmark reads /proc, so it runs only on Linux.");
  const bench = { ...settings, report: new Report(save), workshop: new Workshop(), races: new Races() };
  try {
    const measurements: (Measurement | undefined)[] = [];
    for (const [name, row] of rows) {
      const sizes = choice.size > 0 ? choice.get(name) : row.sizes;
      for (const tenants of sizes ?? []) measurements.push(await row.prepare(bench, tenants));
    }
    if (pause) {
      console.error("All is set up. Press Enter to start the timing.");
      await once(process.stdin, "data");
      process.stdin.destroy();
    }
    for (const measure of measurements) await measure?.();
    await bench.races.run(bench);
  } finally {
    await bench.workshop.discardCluster();
  }
  // After a failure the folder stays, for its logs.
  rmSync(bench.workshop.dir, { recursive: true });
  process.exitCode = bench.report.missed ? exitStatus.findings : exitStatus.success;
}

new Command("npm run bench --")
  .description("Times talos-fleet against its targets. See docs/reference/performance.md.")
  .argument("[rows...]", `any of ${[...rows.keys()].join(", ")}, or with sizes: preview=5,10 (default: all)`, choose)
  .option("--save <file>", "keep the results so far in this file, as JSON")
  .option("--repeat-seconds <number>", "repeat a comparison, up to five times, for this long", wholeNumber(0), 60)
  .option("--shard-size <number>", "the mean number of tenants in a shard", wholeNumber(1), 4)
  .option("--pause", "wait for Enter between the set-up and the timing")
  .action((choice: Choice, options: Options) => benchmark(new Map(choice), options))
  .exitOverride()
  .parseAsync()
  .catch((error: Error) => {
    if (!(error instanceof CommanderError)) console.error(`error: ${error.message}`);
    if (!(error instanceof CommanderError && error.exitCode === 0)) process.exitCode = exitStatus.couldNotCheck;
  });
