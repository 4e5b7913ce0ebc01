import { dnsName } from "../../components/base/checks/fields";
import { keys, tenantId } from "../../components/base/kubernetes/names";
import { seconds } from "../../components/base/values/duration";
import { prefixOf } from "../../components/live/datastore";
import { checkRecipients } from "../backup/age";
import { backUpTenant } from "../backup/tenant";
import { Draft, Refused } from "../change/draft";
import { readStashes } from "../change/stack";
import { tenantArgument } from "../change/tenant";
import { requireWindow, type WindowOptions, windowProblem } from "../change/window";
import { atLeast, checkOptions } from "../common/options";
import { CannotRun } from "../common/outcome";
import type { Reporting } from "../common/progress";
import { withEnvironmentLock } from "../pulumi/environment-lock";
import { openStack, type StackOptions } from "../pulumi/target";
import { KamajiMigration } from "./kamaji";
import { editFleet, record } from "./record";
import { inspect, survey, type Survey, usesEtcd } from "./survey";

export const defaultTimeout = "10m";

export interface MigrateOptions extends StackOptions, Reporting, WindowOptions {
  /** `namespace/name`, or the name alone if the fleet has one tenant of that name. */
  readonly tenant: string;
  /** The DataStore to move to. */
  readonly datastore: string;
  /** The age public keys that can open the backup. */
  readonly recipient?: readonly string[];
  /** The backup's file. @default a name with the tenant and the time, in the current folder */
  readonly backupTo?: string;
  /** Takes no backup, for a datastore that is backed up by other means. */
  readonly skipBackup?: boolean;
  /** Erases what the target holds under the tenant's schema. */
  readonly overwrite?: boolean;
  /** How many seconds the copy may take, and then the control plane's restart. @default 600 */
  readonly timeout?: number;
}

/** What stays in the old DataStore. Kamaji never removes it, not even when the tenant is deleted. */
export interface LeftBehind {
  readonly dataStore: string;
  /** A database, or in etcd a role and a prefix. */
  readonly schema: string;
  readonly user: string;
  /** Only in etcd. */
  readonly prefix?: string;
  /** How many keys are under the prefix, if they were counted. */
  readonly keys?: number;
}

/** A migration, as `--json` prints it. */
export interface MigrationReport {
  /** False until it has been applied. */
  readonly done: boolean;
  readonly tenant: string;
  /** The same as `to` if the tenant is already there. */
  readonly from: string;
  readonly to: string;
  /** Whether Kamaji had been asked before this run. */
  readonly resumed: boolean;
  /** The archive that is written first. */
  readonly backup?: string;
  /** Whether data of the tenant's schema in `to` is erased. */
  readonly overwrites: boolean;
  /** The fleet file that is edited, and must be committed afterwards. */
  readonly file: string;
  /** The workers whose kubelet must be restarted afterwards. */
  readonly workers: readonly string[];
  readonly leftBehind?: LeftBehind;
  /** Resources with other changes waiting. If there are any, the stack learns of the move at the next `up`. */
  readonly pending: readonly string[];
  /** Why `apply` would refuse to begin now. */
  readonly outsideWindow?: string;
}

export interface PreparedMigration {
  /** What `apply` would do. */
  readonly report: MigrationReport;
  /** Whether `apply` would refuse for want of a `recipient`. */
  readonly lacksRecipient: boolean;
  /**
   * Takes the backup, has Kamaji move the data, edits the fleet file and applies the tenant.
   * @throws Refused if it has to stop. A new migration to the same DataStore goes on from there.
   */
  apply(): Promise<MigrationReport>;
}

export const recipientRemedy =
  "A backup is taken first, and it must be encrypted. Pass --recipient with an age public key, or --skip-backup.";

function backupFile(id: string, found: Survey, { backupTo, skipBackup }: MigrateOptions): string | undefined {
  if (skipBackup) return undefined;
  if (!usesEtcd(found.standing)) {
    throw new Refused([
      `DataStore ${found.from} is not etcd, so talos-fleet cannot back ${id} up. Back up the database ` +
        `${found.standing.schema} with its own tools, and pass --skip-backup.`,
    ]);
  }
  return backupTo ?? `${id.replace("/", "_")}_${new Date().toISOString().replace(/[-:]|\.\d+/g, "")}.age`;
}

function leftBehind({ from, standing }: Survey): LeftBehind {
  const { schema, inner } = standing;
  const user = inner.status?.storage?.setup?.user ?? schema;
  return { dataStore: from, schema, user, prefix: usesEtcd(standing) ? prefixOf(schema) : undefined };
}

/**
 * Works out what moving a tenant's data to another DataStore would do. It changes nothing.
 * @throws Refused if the tenant does not run or is not in the stack, or if Kamaji could not move it there safely.
 */
export async function prepareMigration(options: MigrateOptions): Promise<PreparedMigration> {
  checkOptions(options, { datastore: dnsName, timeout: atLeast(1) });
  const { datastore: to, recipient = [], timeout = seconds(defaultTimeout), onProgress } = options;
  if (options.skipBackup && (recipient.length > 0 || options.backupTo !== undefined)) {
    throw new CannotRun(
      "--skip-backup contradicts --recipient and --backup-to. Either skip the backup or describe it.",
    );
  }
  if (recipient.length > 0) await checkRecipients(recipient);
  const target = openStack(options);
  const draft = new Draft(target.fleetPath);
  const ref = tenantArgument(options.tenant, draft.fleet);
  const id = tenantId(ref);
  const controlPlane = draft.tenant(ref)?.controlPlane;
  if (!controlPlane) throw new CannotRun(`The fleet ${target.fleetPath} has no tenant ${id}.`);

  const found = await survey(target, controlPlane, options);
  if (!(await readStashes(target, [ref])).has(`${id}/facts`)) {
    throw new Refused([`Stack ${target.stack} does not know ${id}. Run talos-fleet adopt ${id} first.`]);
  }
  const { from, resumed, standing } = found;
  const moves = from !== to;
  const starts = moves && !resumed;
  const readWorkers = async () => {
    const { Machine } = controlPlane.cluster.platform.clusterApi.kinds;
    const machines = moves ? await target.live.list(Machine, ref.namespace, { [keys.clusterName]: ref.name }) : [];
    return machines.map(({ metadata }) => metadata.name);
  };
  const report: MigrationReport = {
    done: false,
    tenant: id,
    from,
    to,
    resumed,
    backup: starts ? backupFile(id, found, options) : standing.note?.backup,
    overwrites: found.erase && found.staleKeys !== 0,
    // The edit is tried in memory now, so that a file which cannot take it fails before anything has changed.
    file: editFleet(draft, ref, to),
    workers: await readWorkers(),
    leftBehind: moves ? leftBehind(found) : undefined,
    pending: [],
  };
  const lacksRecipient = starts && report.backup !== undefined && recipient.length === 0;

  async function carryOut(): Promise<MigrationReport> {
    const { backup, leftBehind } = report;
    const kamaji = new KamajiMigration(target.live, ref, timeout, onProgress);
    if (starts) {
      requireWindow(draft.tenant(ref)!, options);
      if (backup) await backUpTenant(target, ref, { to: backup, recipient, onProgress });
      // The question and the backup took time, in which anything may have changed.
      const now = await survey(target, controlPlane!, options);
      if (now.from !== from || now.resumed) throw new Refused([`${id} was moved meanwhile. Run this command again.`]);
      requireWindow(draft.tenant(ref)!, options);
      await kamaji.request(now.standing, { from, to, backup }, now.erase);
    }
    if (moves) await kamaji.follow(to);
    const pending = await record(target, ref, to, onProgress);
    // The old DataStore may be failing, which is a reason to leave it, and no reason to fail now.
    const counted = leftBehind?.prefix
      ? await inspect(target, from, standing.schema).catch(() => undefined)
      : undefined;
    const workers = await readWorkers();
    await kamaji.tidy(standing);
    return {
      ...report,
      done: true,
      workers,
      leftBehind: leftBehind && { ...leftBehind, keys: counted?.keys },
      pending,
    };
  }

  return {
    report: { ...report, outsideWindow: starts ? windowProblem(draft.tenant(ref)!, options) : undefined },
    lacksRecipient,
    async apply() {
      if (lacksRecipient) throw new CannotRun(recipientRemedy);
      return withEnvironmentLock(target, { command: "migrate", onProgress }, carryOut);
    },
  };
}
