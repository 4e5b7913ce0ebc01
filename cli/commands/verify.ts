import { type Command, InvalidArgumentError } from "commander";
import { nearest } from "../../components/base/checks/nearest";
import { show } from "../../components/base/checks/problems";
import { type StepName, stepNames, type Verification } from "../../operations/verify/model";
import {
  defaultPatience,
  prepareVerification,
  type VerifyOptions,
  type VerifyPreview,
} from "../../operations/verify/run";
import { bullets, type ChangeOptions, conclude, confirm, say, withChangeOptions } from "../change/command";
import { stopSignals } from "../interrupts";
import { exitStatus, type Outcome } from "../outcome";
import { table } from "../text";

type Options = ChangeOptions & VerifyOptions;

const listed = (text: string) => text.split(/[\s,]+/).filter(Boolean);

function stepList(text: string, earlier: StepName[] = []): StepName[] {
  const known = (given: string) => {
    const step = stepNames.find((name) => name === given);
    if (step) return step;
    throw new InvalidArgumentError(`${show(given)} is not a step. The nearest is ${nearest(given, [...stepNames])}.`);
  };
  return [...earlier, ...listed(text).map(known)];
}

function announcement({ context, tenant, stack, like, createsNamespace, importsGolden }: VerifyPreview): string {
  return bullets(`verify will deploy a throwaway tenant on context ${context}:`, [
    `It is ${tenant}, in stack ${stack}, with up to three VMs at once.`,
    ...(like ? [`It takes its versions, ranges, storage and worker size from ${like}.`] : []),
    ...(importsGolden
      ? ["The fleet's golden image is not on the cluster yet, so verify imports a copy and removes it afterwards."]
      : []),
    ...(createsNamespace ? ["Its namespace is created, and stays afterwards."] : []),
  ]).join("\n");
}

function reportText({ tenant, steps, versions, kept, leftovers }: Verification): string {
  const rows = steps.map(({ step, result, link, seconds, message }) => [
    step,
    link ? `${result}: ${link}` : result,
    result === "skipped" ? "-" : `${seconds} s`,
    message,
  ]);
  const remedies = steps.flatMap(({ step, remedy }) => (remedy ? [`${step}: ${remedy}`] : []));
  const found = Object.entries(versions).flatMap(([name, version]) => (version ? [`${name} ${version}`] : []));
  return [
    table(["STEP", "RESULT", "TIME", "DETAIL"], rows),
    ...bullets("\nWhat to do:", remedies),
    ...bullets("\nThese could not be removed. The next run tries again:", leftovers),
    ...bullets("\nVersions:", found),
    ...(kept ? [`\n${tenant} is kept. The next run removes it; with --skip control-plane it does nothing else.`] : []),
  ].join("\n");
}

async function run(options: Options): Promise<Outcome & { interrupted?: boolean }> {
  const stop = new AbortController();
  const prepared = await prepareVerification({ ...options, signal: stop.signal, onEngine: undefined, onProgress: say });
  const preview = prepared.report;
  if (options.dryRun) return { json: preview, text: () => `${announcement(preview)}\n\n${preview.fleet}` };
  await confirm(announcement(preview), options);

  // Unlike other commands, this one has work to do after an interrupt, wherever that finds it.
  for (const signal of stopSignals) {
    process.on(signal, () => {
      if (stop.signal.aborted) process.exit(exitStatus.couldNotCheck);
      say(`Stopping${options.keep ? "" : ", and removing the tenant"}. Interrupt again to leave that to the next run.`);
      stop.abort();
    });
  }
  const report = await prepared.apply();
  const findings = report.steps.some(({ result }) => result === "failed") || report.leftovers.length > 0;
  return { findings, interrupted: report.interrupted, json: report, text: () => reportText(report) };
}

export function register(program: Command): void {
  withChangeOptions(program.command("verify"))
    .description("prove that the management cluster can run a tenant, with a throwaway one")
    .requiredOption("-n, --namespace <name>", "the namespace for the throwaway tenant")
    .option("--skip <steps>", `leave out some of ${stepNames.join(", ")}`, stepList)
    .option("--patience <duration>", "how long each wait may take", defaultPatience)
    .option("--keep", "leave the tenant running, to look into it")
    .option("--like <tenant>", "the fleet's tenant to resemble; by default the first in the namespace, or the first")
    .option("--addresses <ranges>", "on Proxmox, three or more free addresses for its workers", listed)
    .action(async (options: Options) => {
      let interrupted = false;
      await conclude(options, async () => {
        const outcome = await run(options);
        interrupted = outcome.interrupted === true && !outcome.findings;
        return outcome;
      });
      if (interrupted) process.exitCode = exitStatus.couldNotCheck;
    });
}
