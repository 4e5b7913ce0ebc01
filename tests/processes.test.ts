import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { killCommand, killTree } from "./e2e/support/processes";
import { run, untilSaid } from "./e2e/support/run";

describe("the kills of the end-to-end tests", () => {
  const isAlive = (pid) => /^\s*[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", pid], { encoding: "utf8" }).stdout);

  /** A command whose engine ends when the command has, and whose plugin, in a group of its own, never would. */
  async function start() {
    const engine = `set -m; sleep 600 & echo "plugin $!" >&2; while [ $(ps -o ppid= -p $$) = $PPID ]; do sleep 0.1; done; echo finished`;
    const running = run("bash", ["-c", 'bash -c "$0" & wait', engine]);
    await untilSaid(running, /plugin \d+\n/);
    return { running };
  }

  for (const [kill, printed] of [
    [killTree, ""],
    [killCommand, "finished\n"],
  ]) {
    it(`${kill.name} leaves no plugin, and ${printed ? "lets the engine finish" : "ends the engine too"}`, async () => {
      const { status, stdout, stderr } = await kill((await start()).running);
      assert.deepEqual([status, stdout, isAlive(/plugin (\d+)/.exec(stderr)[1])], [null, printed, false]);
    });
  }
});
