/** The acceptance test of a management cluster: a throwaway tenant goes through its whole life. */
import { dnsLabel, duration } from "../../components/base/checks/fields";
import { show } from "../../components/base/checks/problems";
import { kinds } from "../../components/base/kubernetes/kinds";
import { tenantId } from "../../components/base/kubernetes/names";
import { seconds } from "../../components/base/values/duration";
import { ifReadable } from "../../components/live/errors";
import { LeaseHeld, withLease } from "../../components/live/lease";
import { Refused } from "../change/draft";
import { requireLayout } from "../change/stack";
import { some } from "../common/lists";
import { checkOptions, someOf } from "../common/options";
import { CannotRun } from "../common/outcome";
import type { Reporting } from "../common/progress";
import { openStack, type StackOptions } from "../pulumi/target";
import { cleanUp, hasRemains } from "./deletion";
import { type StepName, stepNames, type StepReport, type Verification } from "./model";
import { ThrowawayStack } from "./stack";
import { runStep } from "./steps";
import { planThrowaway } from "./throwaway";
import { Trial } from "./trial";
import { readVersions } from "./versions";

export interface VerifyOptions extends StackOptions, Reporting {
  /** Where the throwaway tenant goes. */
  readonly namespace: string;
  readonly skip?: readonly StepName[];
  /** How long each wait may take. @default "20m" */
  readonly patience?: string;
  /** Leave the tenant running, however the run ends. The same as skipping `delete`. */
  readonly keep?: boolean;
  /** The tenant to resemble, as `name` or `namespace/name`. @default the first in the namespace, or else the first */
  readonly like?: string;
  /** On Proxmox, three or more free addresses for the workers. */
  readonly addresses?: readonly string[];
}

/** What a run would deploy. */
export interface VerifyPreview {
  readonly context: string;
  /** As `namespace/name`. */
  readonly tenant: string;
  readonly stack: string;
  /** The tenant of the fleet that it resembles, if the fleet has any. */
  readonly like?: string;
  /** Like any namespace that talos-fleet creates, it stays. */
  readonly createsNamespace: boolean;
  /** Whether the stack imports a golden of its own, as the fleet's is not on the cluster. */
  readonly importsGolden: boolean;
  /** The throwaway fleet, as YAML. */
  readonly fleet: string;
}

export interface PreparedVerification {
  readonly report: VerifyPreview;
  /**
   * Runs the steps. The options' signal ends them early, and the tenant is still removed.
   * @throws Refused if what an earlier run left cannot be removed.
   */
  apply(): Promise<Verification>;
}

export const defaultPatience = "20m";

/** Decides what would be deployed, and changes nothing. */
export async function prepareTrial(options: VerifyOptions) {
  checkOptions(options, { namespace: dnsLabel, patience: duration, skip: someOf(stepNames) });
  const { namespace, like, addresses, patience = defaultPatience } = options;
  const target = openStack(options);
  const { fleet } = await requireLayout(target);
  const stack = new ThrowawayStack(target);
  const wanted = { namespace, like, addresses, patienceSeconds: seconds(patience), owner: stack.owner };
  const sharing = planThrowaway(fleet, wanted);
  const { golden } = sharing;
  const importsGolden = Boolean(golden && fleet.catalog?.managed && !(await target.live.get(kinds.DataVolume, golden)));
  const createsNamespace = !(await ifReadable(target.live.get(kinds.Namespace, { name: namespace })));
  if (createsNamespace && !fleet.platform.createNamespaces) {
    throw new CannotRun(`--namespace: ${show(namespace)} does not exist. Create it, or name one that does.`);
  }
  const throwaway = importsGolden ? planThrowaway(fleet, wanted, golden) : sharing;
  const trial = new Trial(target, stack, throwaway, wanted.patienceSeconds);
  return { trial, createsNamespace, importsGolden, lockNamespace: fleet.platform.shards.namespace };
}

async function runAll(trial: Trial, { skip = [], keep, onProgress }: VerifyOptions): Promise<Verification> {
  const versions = await readVersions(trial.target.live, trial.throwaway.tenant);
  if (await hasRemains(trial)) {
    onProgress?.("Removing what an earlier run left.");
    const stuck = await cleanUp(trial);
    if (stuck.length > 0)
      throw new Refused([`An earlier run left ${some(stuck)}, which would not go. See why, then run again.`]);
  }

  const kept = (keep === true || skip.includes("delete")) && !skip.includes("control-plane");
  const steps: StepReport[] = [];
  let leftovers: string[] = [];
  try {
    for (const step of stepNames) {
      const unwanted = skip.includes(step) || (step === "delete" && kept);
      const report: StepReport = unwanted
        ? { step, result: "skipped", seconds: 0, message: "It was not asked for." }
        : await runStep(step, trial, steps);
      steps.push(report);
      onProgress?.(`${step}: ${report.result}${report.result === "skipped" ? "" : ` in ${report.seconds} s`}`);
    }
  } finally {
    trial.api?.close();
    // A step has already reported how it ended, if that matters.
    await Promise.allSettled([trial.deployment]);
    if (!kept) leftovers = await cleanUp(trial);
  }
  const interrupted = trial.signal?.aborted ?? false;
  return { tenant: tenantId(trial.cluster), stack: trial.stack.name, steps, versions, kept, leftovers, interrupted };
}

/** `talos-fleet verify`. Nothing changes before `apply`. */
export async function prepareVerification(options: VerifyOptions): Promise<PreparedVerification> {
  const { trial, lockNamespace, ...found } = await prepareTrial(options);
  const { target, stack, throwaway, cluster } = trial;
  const lock = { namespace: lockNamespace, name: `talos-fleet-${cluster.name}` };
  const turnedAway = (error: unknown) => {
    if (!(error instanceof LeaseHeld)) throw error;
    throw new CannotRun(
      `Another verify of stack ${target.stack} has run on ${error.holder} since ${error.since}. Wait for it. If it ` +
        "was killed, its lock expires within a minute.",
      { cause: error },
    );
  };
  const names = { context: target.context, tenant: tenantId(cluster), stack: stack.name, like: throwaway.model };
  return {
    report: { ...names, ...found, fleet: throwaway.files.first.text },
    apply: () => withLease(target.live, lock, () => runAll(trial, options)).catch(turnedAway),
  };
}
