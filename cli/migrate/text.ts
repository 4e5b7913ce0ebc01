import { some } from "../../operations/common/lists";
import { counted } from "../../operations/common/outcome";
import type { LeftBehind, MigrationReport } from "../../operations/migrate/migrate";
import { bullets } from "../change/command";
import { printable } from "../text";

function kubelets({ workers }: MigrationReport): string[] {
  if (workers.length === 0) return [];
  return [
    `Restart the kubelet of ${counted(workers.length, "worker")} (${some(workers, 5)}), whose watches may otherwise ` +
      "miss changes: reboot each, or raise the tenant's credentialsGeneration to replace them.",
  ];
}

function leftovers({ dataStore, schema, user, prefix, keys }: LeftBehind): string {
  const held = prefix
    ? `${keys === undefined ? "the keys" : counted(keys, "key")} under ${prefix}, the role ${schema}`
    : `the database ${schema}`;
  return `DataStore ${dataStore} keeps ${held} and the user ${user}. They include the tenant's Secrets, and they stay until you remove them.`;
}

export function describeMigration(report: MigrationReport): string {
  const { tenant, from, to, resumed, backup, overwrites, file, leftBehind, outsideWindow } = report;
  if (!leftBehind)
    return printable(`${tenant} is already in DataStore ${to}. At most, its stack still has to record that.`);
  const first = [
    backup ? `Back the tenant up to ${backup}.` : "Take no backup.",
    ...(overwrites ? [`Erase what ${to} holds of the schema ${leftBehind.schema}.`] : []),
  ];
  return [
    printable(`${resumed ? "Finishing the move of" : "Moving"} ${tenant} from DataStore ${from} to ${to}.`),
    ...bullets("Steps:", [
      ...(resumed ? [] : first),
      "Kamaji copies the data and restarts the control plane. The tenant is read-only meanwhile, and its pods keep running.",
      `Set the tenant's platform.dataStore in ${file}, and apply that. No worker is replaced.`,
    ]),
    ...bullets("Afterwards:", [...kubelets(report), leftovers(leftBehind)]),
    ...(outsideWindow ? [printable(outsideWindow)] : []),
  ].join("\n");
}

export function describeResult(report: MigrationReport): string {
  const { tenant, to, backup, file, leftBehind, pending } = report;
  const unapplied = `An update would also change ${some(pending)}, so nothing was applied. Run talos-fleet plan, and then up.`;
  return [
    printable(`${tenant} runs on DataStore ${to}.${backup ? ` Its backup from before is ${backup}.` : ""}`),
    ...bullets("Next:", [
      ...(leftBehind ? [`Commit ${file}.`] : []),
      ...(pending.length > 0 ? [unapplied] : []),
      ...kubelets(report),
      ...(leftBehind ? [leftovers(leftBehind)] : []),
    ]),
  ].join("\n");
}
