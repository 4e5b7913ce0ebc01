import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { hostname } from "node:os";
import { hasEnded } from "../../../components/live/processes";
import { eventually } from "../../e2e/support/run";

describe("hasEnded", () => {
  it("holds for a killed process that its parent has not collected", async function () {
    if (process.platform !== "linux") this.skip();
    // The shell becomes `sleep`, which never collects a child.
    const parent = spawn("sh", ["-c", "sleep 600 & echo $!; exec sleep 600"]);
    const ps = (pid, field) => execFileSync("ps", ["-o", `${field}=`, "-p", String(pid)], { encoding: "utf8" });
    try {
      const pid = Number(String((await once(parent.stdout, "data"))[0]));
      await eventually(() => assert.match(ps(parent.pid, "comm"), /sleep/));
      assert.equal(hasEnded(hostname(), pid), false);
      process.kill(pid, "SIGKILL");
      await eventually(() => assert.match(ps(pid, "stat"), /^Z/));
      assert.equal(hasEnded(hostname(), pid), true);
    } finally {
      parent.kill();
    }
  });
});
