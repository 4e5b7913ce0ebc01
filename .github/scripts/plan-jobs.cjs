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

/** GitHub refuses a larger matrix. */
const mostJobs = 256;

/** Joins batches of the environments that have the most, until all fit. */
function fitted(lists) {
  const total = (cap) => lists.reduce((sum, batches) => sum + Math.min(batches?.length ?? 1, cap), 0);
  let cap = mostJobs;
  while (cap > 1 && total(cap) > mostJobs) cap--;
  return lists.map((batches) =>
    batches?.slice(0, cap).map((_, job) => batches.filter((_, i) => i % cap === job).flat()),
  );
}

/**
 * An environment with no list gets one job for the whole plan, which says what is wrong.
 * @param folder Holds `<index of the stack>.json`, as `talos-fleet shards --json` prints it.
 */
function planJobs(stacks, folder) {
  const lists = fitted(stacks.map((_, index) => batchesIn(join(folder, `${index}.json`))));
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
