import type { Address } from "../../components/base/kubernetes/live-object";
import type { LiveCluster } from "../../components/live/cluster";
import { stackOf } from "../../components/live/objects";
import { CannotRun } from "../common/outcome";
import type { Reporting } from "../common/progress";
import { type Environment, withEnvironmentLock } from "../pulumi/environment-lock";
import { type ClusterOptions, openCluster, openStack } from "../pulumi/target";
import { withoutStack, withStack } from "./claims";
import { type Pruned, type PruneRequest, removeUnused } from "./removal";
import type { Verdict } from "./verdicts";

/** `kind` is a template's kind, or `Golden`. */
type Removed = Address & { readonly kind: string };

export interface PruneOptions extends ClusterOptions, Reporting {
  /** Only these, each as `name` or `namespace/name`. By default, every golden and template. */
  readonly names?: readonly string[];
  /** Say what would be removed, and remove nothing. */
  readonly dryRun?: boolean;
  /** Told of each removal at once, since a later failure would hide it. */
  readonly onRemoved?: (removed: Removed) => void;
}

export interface PruneReport {
  readonly dryRun: boolean;
  readonly removed: Removed[];
  readonly kept: Omit<Verdict, "objects">[];
  /** The names that were asked for and that nothing has. */
  readonly absent: string[];
}

const brief = ({ kind, namespace, name }: Verdict): Removed => ({ kind, namespace, name });

/** The environments whose goldens and templates are judged. They are in order, so that two runs meet at the first. */
async function environmentsJudged(live: LiveCluster, request: PruneRequest): Promise<Environment[]> {
  const { removed, kept } = await removeUnused(live, { ...request, dryRun: true, onRemoved: () => undefined });
  const owners = new Set([...removed, ...kept].map(({ objects }) => stackOf(objects[0]) ?? ""));
  return [...owners].sort().flatMap((owner) => {
    const [, project, stack] = /^([\w.-]+)\/([\w.-]+)$/.exec(owner) ?? [];
    return project && stack ? [{ project, stack, live }] : [];
  });
}

/** Removes the goldens and templates that nothing uses. Without `stack` it keeps every golden that a catalog may list. */
export async function prune(options: PruneOptions): Promise<PruneReport> {
  const { stack, context, names = [], dryRun = false, onRemoved, onProgress } = options;
  const live = openCluster(options);
  const target = stack ? openStack({ ...options, stack }) : undefined;
  if (target && context && context !== target.context) {
    throw new CannotRun(
      `Stack ${stack} is on ${target.context}, and its catalog says nothing of ${context}. Give one of them.`,
    );
  }
  const request: PruneRequest = {
    names,
    dryRun,
    claims: target ? withStack(target) : withoutStack,
    onRemoved: (verdict) => onRemoved?.(brief(verdict)),
  };
  const holding = ([first, ...rest]: readonly Environment[]): Promise<Pruned> =>
    first
      ? withEnvironmentLock(first, { command: "prune", onProgress }, () => holding(rest))
      : removeUnused(live, request);
  const environments = dryRun ? [] : target ? [{ ...target, live }] : await environmentsJudged(live, request);
  const { removed, kept, absent } = await holding(environments);
  return { dryRun, removed: removed.map(brief), kept: kept.map(({ objects, ...verdict }) => verdict), absent };
}
