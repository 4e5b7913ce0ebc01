/** Turns each environment's list of affected stacks into the jobs of one matrix. */
const { readFileSync } = require("node:fs");
const { join } = require("node:path");

function batchesIn(file) {
  try {
    return JSON.parse(readFileSync(file, "utf8")).batches;
  } catch {
    return undefined;
  }
}

/**
 * An environment with no list gets one job for the whole plan, which says what is wrong.
 * @param folder Holds `<index of the stack>.json`, as `talos-fleet shards --json` prints it.
 */
function planJobs(stacks, folder) {
  const lists = stacks.map((_, index) => batchesIn(join(folder, `${index}.json`)));
  const jobs = lists.flatMap((batches, index) =>
    (batches ?? [[]]).map((names, batch) => ({
      stack: stacks[index],
      index,
      batch,
      whole: !batches,
      only: names.join(","),
    })),
  );
  return { jobs, expected: lists.map((batches = []) => batches.flat().join(",")) };
}

module.exports = { planJobs };
