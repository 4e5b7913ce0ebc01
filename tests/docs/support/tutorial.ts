/** Reads the tutorial as things to do, and compares what it shows with what was printed. */
import assert from "node:assert/strict";
import { allBlocksOf } from "../../support/manual";

/** Each section's actions: a `diff` to apply, or a `script` to run with the text that is `shown` after it. */
export const sectionsOf = (text) =>
  text
    .split(/^## /m)
    .slice(1)
    .map((section) => ({
      title: section.split("\n")[0],
      actions: allBlocksOf(section).flatMap(({ language, body }, i, blocks) => {
        if (language === "diff") return [{ diff: body }];
        const next = blocks[i + 1];
        if (language === "sh") return [{ script: body, shown: next?.language === "text" ? next.body : undefined }];
        assert.deepEqual([blocks[i - 1]?.language, language], ["sh", "text"], `Nothing would check:\n${body}`);
        return [];
      }),
    }));

export function edited(text, diff) {
  const [before, after] = [/^\+.*\n/gm, /^-.*\n/gm].map((other) => diff.replace(other, "").replace(/^./gm, ""));
  assert.ok(text.includes(before), `The file does not have:\n${before}`);
  return text.replace(before, () => after);
}

/** Leaves out what differs between runs: the random parts of VMs' names, a plan's ID, ages and the width of columns. */
const stableLines = (text) =>
  text
    .replace(/-[a-z\d]{5}-[a-z\d]{5}(?![\w-])/g, "-<random>")
    .replace(/^Plan [\da-f]{32} /gm, "Plan <id> ")
    .replace(/ (\d+[hms])+ /g, " <age> ")
    .split("\n")
    .map((line) => line.trim().replace(/ +/g, " "))
    .filter(Boolean);

/** Every line that is shown must be a whole line of the output, in the same order. */
export function assertShows(output, shown) {
  const lines = stableLines(output);
  let from = 0;
  for (const line of stableLines(shown)) {
    from = lines.indexOf(line, from) + 1;
    assert.ok(from > 0, `${line}\nis not in its place in\n${output.slice(-6000)}`);
  }
}
