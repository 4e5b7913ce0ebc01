/** Restores a large tenant, backs it up, and checks that archive. The size is the tenant's, in MiB. */
import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { tenantId } from "../../components/base/kubernetes/names";
import { Identity } from "../../operations/backup/age";
import type { BackupReport } from "../../operations/backup/backup";
import type { ArchivedKey } from "../../operations/backup/format";
import { writeArchive } from "../../operations/backup/write";
import { Archive } from "../../operations/restore/archive";
import type { ArchiveSummary, RestoreReport } from "../../operations/restore/restore";
import { type Job, run } from "../measure";
import { setUp } from "../workshop";
import type { Row } from "./row";

const mebibyte = 2 ** 20;

/** Half of the bytes are in values of 1 MiB and half in values of 4 KiB. They are random, so nothing compresses. */
async function* enlarged(archive: Archive, mebibytes: number): AsyncGenerator<ArchivedKey> {
  yield* archive.keys();
  for (const [resource, size] of Object.entries({ a: 4096, b: mebibyte })) {
    for (let index = 0; index * size < (mebibytes * mebibyte) / 2; index++) {
      yield {
        name: `zz.example.org/${resource}/${String(index).padStart(9, "0")}`,
        value: randomBytes(size),
        revision: 1,
      };
    }
  }
}

export const backup: Row = {
  sizes: [1024],
  prepare:
    ({ workshop, report }, mebibytes) =>
    async () => {
      await workshop.discardCluster(1);
      const project = await workshop.fleet("large", 1);
      const tenant = tenantId(project.files.tenant(0));
      const [keyFile, file] = [join(project.dir, "identity"), join(project.dir, "archive.age")];
      const large = join(project.dir, "large.age");
      writeFileSync(keyFile, await (await import("age-encryption")).generateIdentity(), { mode: 0o600 });
      const identity = await Identity.read(keyFile);
      const { recipients } = identity;
      const label = (command: string) => `${command}, a tenant of ${mebibytes} MiB`;
      const backUp = project.talosFleet(
        label("backup"),
        "backup",
        tenant,
        `--to=${file}`,
        `--recipient=${recipients[0]}`,
      );
      const restore = (from: string, flag: string) =>
        project.talosFleet(
          label(`restore ${flag}`),
          "restore",
          tenant,
          `--from=${from}`,
          `--identity=${keyFile}`,
          flag,
        );

      await setUp(project.pulumiUp("the tenant"));
      await run(backUp);
      const small = await Archive.check(file, identity);
      await writeArchive({ file: large, recipients }, small.header, enlarged(small, mebibytes));

      const time = async <Result>(job: Job, bytesIn: (result: Result) => number | undefined) => {
        const didWork = (output: string) => (bytesIn(JSON.parse(output) as Result) ?? 0) >= mebibytes * mebibyte;
        const timing = await run({ ...job, didWork });
        report.timed(timing);
        report.target(`${job.label}: memory in MiB`, timing.peakMiB, 400);
      };
      await time<RestoreReport>(restore(large, "--yes"), ({ archive }) => archive.bytes);
      await time<BackupReport>(backUp, ({ archives }) => archives[0]?.bytes);
      await time<ArchiveSummary>(restore(file, "--check"), ({ bytes }) => bytes);
    },
};
