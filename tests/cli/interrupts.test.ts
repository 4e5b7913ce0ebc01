import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { scratchProject } from "../operations/support/project";

describe("a signal to a command while Pulumi runs", () => {
  for (const signals of [["SIGINT"], ["SIGTERM"], ["SIGHUP", "SIGINT"]]) {
    it(`reaches Pulumi as one interrupt for each of ${signals.join(" and ")}`, async () => {
      const project = await scratchProject();
      try {
        project.write("hold", String(signals.length));
        const args = [resolve("dist/cli/main.js"), "up", "--stack=dev", "--packs=none"];
        const command = spawn(process.execPath, args, { cwd: project.cwd, env: { PATH: project.PATH } });
        const [lines, left] = [[], [...signals]];
        createInterface({ input: command.stderr }).on("line", (line) => {
          lines.push(line);
          if (left.length > 0) command.kill(left.shift());
        });
        assert.deepEqual(await once(command, "close"), [2, null]);
        assert.deepEqual(project.calls(), ["preview", "up", ...signals.map(() => "SIGINT")]);
        assert.equal(lines.at(-1), "error: pulumi up of stack dev did not finish. It was interrupted.");
      } finally {
        project.remove();
      }
    });
  }
});
