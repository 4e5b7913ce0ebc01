import { join } from "node:path";
import { tenantId } from "../../components/base/kubernetes/names";
import { tenantArgument } from "../change/tenant";
import { CannotRun } from "../common/outcome";
import { bySelector, checkSelector, type Selecting } from "../common/selector";
import { openStack, type StackOptions } from "../pulumi/target";
import { checkRecipients } from "./age";
import { NeverRan } from "./confirm";
import { amountOf } from "./progress";
import { FleetBackup, type TenantBackup, type TenantBackupOptions } from "./tenant";

export interface BackupOptions extends StackOptions, TenantBackupOptions, Selecting {
  /** As `namespace/name`, or by its name alone if the fleet has one tenant of that name. */
  readonly tenant?: string;
  /** Backs up every tenant of the fleet. With this or `selector`, `to` is a folder, which gets `<namespace>.<name>.age` for each. */
  readonly all?: boolean;
}

export interface BackupReport {
  readonly archives: readonly TenantBackup[];
  /** Only with `all` or `selector`. The failure of a single tenant is thrown. */
  readonly failures: readonly { readonly tenant: string; readonly message: string }[];
  /** Only with `all` or `selector`. These were created hibernated and have no data yet, which is no failure. */
  readonly skipped: readonly string[];
}

async function backUpAll(fleet: FleetBackup, options: BackupOptions): Promise<BackupReport> {
  const all = fleet.layout.members.flatMap(({ part }) => part.tenants.map(({ tenant }) => tenant.controlPlane));
  const tenants = bySelector(all, options, ({ cluster }) => cluster.labels);
  const archives: TenantBackup[] = [];
  const failures: { tenant: string; message: string }[] = [];
  const skipped: string[] = [];
  for (const [index, { cluster }] of tenants.entries()) {
    options.signal?.throwIfAborted();
    const tenant = tenantId(cluster);
    const onProgress = (line: string) => options.onProgress?.(`[${index + 1}/${tenants.length}] ${tenant}: ${line}`);
    const to = join(options.to, `${cluster.namespace}.${cluster.name}.age`);
    try {
      archives.push(await fleet.backUp(cluster, { ...options, to, onProgress }));
      onProgress(`${amountOf(archives.at(-1)!)} are saved in ${to}.`);
    } catch (error) {
      const { message } = error as Error;
      if (error instanceof NeverRan) skipped.push(tenant);
      else failures.push({ tenant, message });
      onProgress(message);
    }
  }
  return { archives, failures, skipped };
}

/** Writes an encrypted archive of one tenant, or of each. It changes nothing on the cluster or in the stack. */
export async function backup(options: BackupOptions): Promise<BackupReport> {
  const { tenant, all = false, selector } = options;
  if ((tenant !== undefined) === (all || selector !== undefined))
    throw new CannotRun("Either name a tenant as namespace/name, or pass --all or --selector.");
  checkSelector(options);
  await checkRecipients(options.recipient);
  const fleet = await FleetBackup.open(openStack(options));
  if (tenant === undefined) return backUpAll(fleet, options);
  const archive = await fleet.backUp(tenantArgument(tenant, fleet.layout.fleet), options);
  return { archives: [archive], failures: [], skipped: [] };
}
