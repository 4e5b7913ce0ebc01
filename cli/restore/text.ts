import { amountOf } from "../../operations/backup/progress";
import { counted } from "../../operations/common/outcome";
import { type ArchiveSummary, describeOlder, type RestoreReport } from "../../operations/restore/restore";
import { bullets } from "../change/command";
import { printable } from "../text";

export const withoutVolumes = "The contents of volumes are not in an archive.";

export const describeArchive = (archive: ArchiveSummary): string =>
  printable(
    `${archive.file} is a whole archive of ${archive.tenant} on ${archive.version}, taken at ${archive.takenAt}. ` +
      `It has ${amountOf(archive)} at revision ${archive.revision}.`,
  );

function keyLines({ changes }: RestoreReport): string[] {
  return changes.map(({ resource, ...counts }) => {
    const some = Object.entries(counts).filter(([, count]) => count > 0);
    return `${resource}: ${some.map(([action, count]) => `${action} ${count}`).join(", ")}`;
  });
}

function workerLines({ returns, workers: { kept, replaced } }: RestoreReport): string[] {
  if (replaced.length > 0)
    return bullets("These workers are replaced, since they trust another CA or have no Node:", replaced);
  if (returns) return ["The tenant is made anew, and its pools get new workers."];
  return [
    `No worker is replaced: it keeps ${counted(kept.length, "worker")}. Its API is down while the keys are written.`,
  ];
}

export function describeRestore(report: RestoreReport): string {
  const { archive, resumed, objects, raise, earlier, older, files, warnings } = report;
  return [
    describeArchive(archive),
    ...(resumed ? ["An earlier run did not finish, and this one goes on from there."] : []),
    ...bullets("These keys change in etcd:", keyLines(report)),
    ...bullets(
      "These objects change on the management cluster:",
      objects.map(({ object, action }) => `${action} ${object}`),
    ),
    ...workerLines(report),
    ...(raise ? [`The DataStore's revision is raised from ${raise.from} to ${raise.to}, by as many writes.`] : []),
    ...(earlier ? [printable(`The data that is overwritten is kept in ${earlier}.`)] : []),
    ...describeOlder(older).map(printable),
    ...bullets(
      "These fleet files are written:",
      files.map(({ file }) => file),
    ),
    ...bullets("Warnings:", warnings),
    withoutVolumes,
  ].join("\n");
}

export function describeResult({ archive, earlier, older, files }: RestoreReport): string {
  const undo = earlier ? ` To undo that, restore from ${earlier}.` : "";
  const commit = files.length > 0 ? ` Commit ${files.map(({ file }) => file).join(", ")}.` : "";
  const result = `${archive.tenant} is restored to how it was at ${archive.takenAt}.${undo}${commit}`;
  return [result, ...describeOlder(older)].map(printable).join("\n");
}
