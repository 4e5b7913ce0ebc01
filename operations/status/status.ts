import { dnsLabel, durationOrZero } from "../../components/base/checks/fields";
import { seconds } from "../../components/base/values/duration";
import { ClusterError } from "../../components/live/errors";
import { readWaves } from "../../components/live/rollout-record";
import { LiveView } from "../../components/live/view";
import { UnreadableFleet } from "../../components/model/fleet/files";
import { type Fleet, loadFleet } from "../../components/model/fleet/load";
import type { WaveRecord } from "../../components/model/rollout/record";
import { parseStackName } from "../../components/model/shards/assignment";
import { CannotRun } from "../common/outcome";
import { checkSelector, type Selecting } from "../common/selector";
import { type AsOf, type EndDate, today } from "../end-dates/model";
import { type ClusterOptions, openCluster, openStack, shortName, type StackTarget } from "../pulumi/target";
import { Clock } from "./diagnosis";
import { runningEndDates } from "./end-dates";
import { describeFleet, type Status } from "./report";

export const defaultPatience = "10m";

export interface StatusOptions extends ClusterOptions, Selecting, AsOf {
  /** Each `name` or `namespace/name`. By default, every tenant and every golden. */
  readonly tenants?: readonly string[];
  /** Read only this namespace. */
  readonly namespace?: string;
  /** How long a step may be under way before it counts as broken. @default "10m" */
  readonly patience?: string;
  /** Also read what rollouts have done. @default false */
  readonly waves?: boolean;
  /** Told if the stack's fleet does not load, in which case only what exists is shown. */
  readonly onWarning?: (message: string, cause?: Error) => void;
}

export interface FleetStatus extends Status {
  /** Of all that the tenants use, the earliest first. No tenant's state depends on them. */
  readonly endDates: readonly EndDate[];
  /** The names in `platform.rings`, if the fleet's files have any. */
  readonly rings?: readonly string[];
  /** The recorded waves, oldest first, if they were asked for. */
  readonly waves?: readonly WaveRecord[];
  /** In place of them, why they could not be read. */
  readonly wavesUnread?: string;
}

/** Files that do not load must not hide the state of the cluster. */
function declaredFleet(target: StackTarget, { onWarning }: StatusOptions): Fleet | undefined {
  let cause: Error | undefined;
  try {
    const { fleet } = loadFleet(target.fleetPath);
    if (fleet) return fleet;
  } catch (error) {
    if (!(error instanceof UnreadableFleet)) throw error;
    cause = error;
  }
  const remedy = `Run: talos-fleet validate ${target.fleetPath}`;
  onWarning?.(`The fleet does not load, so only what exists is shown. ${remedy}`, cause);
  return undefined;
}

async function pastWaves({ live }: LiveView, target: StackTarget | undefined) {
  const owner = target && `${target.project}/${parseStackName(shortName(target.stack)).root}`;
  try {
    return { waves: await readWaves(live, owner) };
  } catch (error) {
    if (error instanceof ClusterError) return { wavesUnread: error.message };
    throw error;
  }
}

/** The tenants and pools of a management cluster, with the first broken link of any that is unwell. It only reads. */
export async function fleetStatus(options: StatusOptions): Promise<FleetStatus> {
  const { stack, cwd, context, tenants: only = [], selector, namespace, patience = defaultPatience } = options;
  const problems = {
    patience: durationOrZero(patience),
    namespace: namespace === undefined ? undefined : dnsLabel(namespace),
  };
  for (const [name, problem] of Object.entries(problems)) if (problem) throw new CannotRun(`--${name}: ${problem}`);
  checkSelector(options);
  const day = today(options);

  const view = new LiveView(openCluster(options), { namespace });
  const opened = stack ? openStack({ stack, cwd }) : undefined;
  const target = context && context !== opened?.context ? undefined : opened;
  const fleet = target && declaredFleet(target, options);
  const declared = (fleet?.tenants ?? [])
    .map(({ tenant }) => tenant)
    .filter(({ controlPlane }) => !namespace || controlPlane.cluster.namespace === namespace);
  const [status, waves] = await Promise.all([
    describeFleet(view, new Clock(Date.now(), seconds(patience)), { only, selector, declared }),
    options.waves ? pastWaves(view, target) : undefined,
  ]);
  const isWhole = only.length === 0 && selector === undefined && namespace === undefined;
  const rings = fleet?.platform.rings?.map(({ name }) => name);
  return {
    ...status,
    endDates: runningEndDates(view, status, { fleet, day, isWhole }),
    ...(rings && { rings }),
    ...waves,
  };
}
