import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { tenantId } from "../../components/base/kubernetes/names";
import { ClusterError } from "../../components/live/errors";
import { Identity } from "../backup/age";
import type { Totals } from "../backup/format";
import type { Journal, SavedData } from "../backup/journal";
import { Refused } from "../change/draft";
import { atLeast, checkOptions } from "../common/options";
import { CannotRun } from "../common/outcome";
import type { Reporting } from "../common/progress";
import { withEnvironmentLock } from "../pulumi/environment-lock";
import { openStack, type StackOptions } from "../pulumi/target";
import { Archive } from "./archive";
import type { ResourceChanges } from "./keys";
import type { Raise } from "./revision";
import { Restoration } from "./run";
import { survey, type Survey } from "./survey";

export interface CheckArchiveOptions extends Reporting {
  /** As `namespace/name`, or by its name alone. The archive must be this tenant's. */
  readonly tenant: string;
  /** The archive's path. */
  readonly from: string;
  /** The path of a file with an age private key. */
  readonly identity: string;
}

export interface RestoreOptions extends StackOptions, CheckArchiveOptions {
  /** Where the data that is overwritten is saved. @default a new file beside the archive */
  readonly saveEarlier?: string;
  /** The DataStore of a tenant that returns. @default the one that the fleet gives it */
  readonly datastore?: string;
  /** The highest resource version that a client may have seen. @default the archive's revision */
  readonly aboveRevision?: number;
}

export interface ArchiveSummary extends Totals {
  readonly tenant: string;
  readonly file: string;
  readonly takenAt: string;
  readonly revision: number;
  /** The Kubernetes version that the tenant ran. */
  readonly version: string;
  /** Its Secrets and ConfigMaps, each as `Kind name`. */
  readonly objects: readonly string[];
}

export interface RestoreReport {
  readonly archive: ArchiveSummary;
  /** True for a tenant that is made anew, and false for one that runs and goes back in time. */
  readonly returns: boolean;
  /** Whether an earlier run has begun this restore. */
  readonly resumed: boolean;
  /** The keys that change, counted for each resource. */
  readonly changes: readonly ResourceChanges[];
  readonly objects: readonly { readonly object: string; readonly action: "add" | "overwrite" }[];
  readonly workers: { readonly kept: readonly string[]; readonly replaced: readonly string[] };
  readonly raise?: Raise;
  /** The archive of the data that is overwritten, if there is any. */
  readonly earlier?: string;
  /** The archives that unfinished restores saved before `earlier`, oldest first. */
  readonly older: readonly SavedData[];
  readonly files: readonly { readonly file: string; readonly text: string }[];
  readonly warnings: readonly string[];
  readonly done: boolean;
}

export interface PreparedRestore {
  /** What `apply` would do. */
  readonly report: RestoreReport;
  /** @throws Refused if it has to stop. A new restore from the same archive goes on from there. */
  apply(): Promise<RestoreReport>;
}

async function openArchive({ tenant, from, identity, onProgress }: CheckArchiveOptions): Promise<Archive> {
  const archive = await Archive.check(from, await Identity.read(identity), onProgress);
  const own = archive.header.tenant;
  if (tenant === tenantId(own) || tenant === own.name) return archive;
  throw new Refused([
    `${from} is the archive of ${tenantId(own)}, and not of ${tenant}. Give an archive of ${tenant}.`,
  ]);
}

const summaryOf = ({ file, header, totals }: Archive): ArchiveSummary => ({
  tenant: tenantId(header.tenant),
  file,
  takenAt: header.takenAt,
  revision: header.source.revision,
  version: header.running.version,
  ...totals,
  objects: header.objects.map(({ kind, name }) => `${kind} ${name}`),
});

/**
 * Reads a whole archive, and writes nothing. It needs no stack and no cluster.
 * @throws Refused if the archive is cut or altered, or is another tenant's or another identity's.
 */
export const checkArchive = async (options: CheckArchiveOptions): Promise<ArchiveSummary> =>
  summaryOf(await openArchive(options));

function earlierFileFor({ saveEarlier, from }: RestoreOptions, { archive, journal }: Survey): string {
  const { namespace, name } = archive.header.tenant;
  const time = new Date().toISOString().replace(/[-:]|\.\d+/g, "");
  const file = resolve(saveEarlier ?? join(dirname(from), `${namespace}.${name}.before-restore-${time}.age`));
  // A killed run may have written the file and not yet said so. It is then written again.
  if (journal.stage !== "stopping" || journal.earlier?.file === file || !existsSync(file)) return file;
  throw new CannotRun(`--save-earlier: ${file} exists, and is left alone. Give the path of a new file.`);
}

function reportOf(found: Survey, earlierFile: string): RestoreReport {
  const { archive, journal, writing, machines } = found;
  const workers = machines.map(({ metadata }) => metadata.name);
  const replaced = journal.credentialsGeneration ? workers : (writing?.withoutNode ?? []);
  return {
    archive: summaryOf(archive),
    returns: journal.returns,
    resumed: found.found !== undefined,
    changes: writing?.changes ?? [],
    objects: (writing?.objects ?? []).map(({ wanted: { kind, name }, existing }) => ({
      object: `${kind} ${name}`,
      action: existing ? "overwrite" : "add",
    })),
    workers: { kept: workers.filter((name) => !replaced.includes(name)), replaced },
    raise: writing?.raise,
    earlier: journal.stage === "stopping" && writing?.hasData ? earlierFile : journal.earlier?.file,
    older: journal.older ?? [],
    files: found.draft.changes,
    warnings: found.warnings,
    done: false,
  };
}

/** One sentence for each archive. A later one holds what a restore had already overwritten, so the first matters most. */
export const describeOlder = (older: readonly SavedData[]): string[] =>
  older.map(({ file, host }, i) =>
    i === 0
      ? `The data from before the first unfinished restore is in ${file} on ${host}.`
      : `The data that a later attempt found is in ${file} on ${host}.`,
  );

/** Says what state a restore that has stopped leaves the tenant in. */
function unfinished(error: unknown, journal: Journal | undefined): unknown {
  const isExpected = error instanceof Refused || error instanceof CannotRun || error instanceof ClusterError;
  if (!journal || !isExpected) return error;
  const { stage, returns, earlier, older = [] } = journal;
  return new Refused([
    ...(error instanceof Refused ? error.reasons : [error.message]),
    `The restore is not finished${stage === "written" || returns ? "" : ", and the API servers stay stopped"}. Run it again.` +
      (earlier && stage !== "stopping" ? ` The tenant's earlier data is in ${earlier.file} on ${earlier.host}.` : ""),
    ...describeOlder(older),
  ]);
}

/**
 * Checks an archive, and works out how a tenant would be restored from it. It changes nothing.
 * @throws Refused or CannotRun with what stands in the way.
 */
export async function prepareRestore(options: RestoreOptions): Promise<PreparedRestore> {
  checkOptions(options, { aboveRevision: atLeast(0) });
  const { onProgress } = options;
  const target = openStack(options);
  const found = await survey(target, await openArchive(options), options);
  const earlierFile = earlierFileFor(options, found);
  const report = reportOf(found, earlierFile);
  async function apply(): Promise<RestoreReport> {
    const restoration = new Restoration(found, earlierFile, onProgress);
    const { earlier } = await restoration.run().catch((error: unknown) => {
      throw unfinished(error, restoration.journal);
    });
    return { ...report, earlier: earlier?.file, done: true };
  }
  return { report, apply: () => withEnvironmentLock(target, { command: "restore", onProgress }, apply) };
}
