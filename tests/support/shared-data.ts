import { existsSync } from "node:fs";
import { join, resolve } from "node:path";

export const projectRoot = resolve(__dirname, "..", "..");

/** A folder of other projects' data, which is read in place. Undefined where it is absent. */
export function sharedFolder(name) {
  const folder = join(projectRoot, "..", "shared", name);
  return existsSync(folder) ? folder : undefined;
}

/** A suite that needs such a folder. Without it, the suite is listed as skipped, with the reason. */
export function describeWith(name, title, body) {
  const folder = sharedFolder(name);
  if (folder) {
    describe(title, function () {
      body.call(this, folder);
    });
  } else describe(title, () => it.skip(`skipped: the folder ../shared/${name} is absent`));
}
