import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join, parse } from "node:path";
import { buildProgram } from "../../cli/program";
import { projectRoot } from "../support/shared-data";

const node = (...args) => spawnSync(process.execPath, args, { cwd: projectRoot, encoding: "utf8" });

describe("the table of commands", () => {
  it("has each module of cli/commands once, under its own name", () => {
    const modules = readdirSync(join(projectRoot, "cli/commands")).map((file) => parse(file).name);
    const commands = buildProgram().commands.map((command) => command.name());
    assert.deepEqual(commands.sort(), modules.sort());
  });

  it("loads no Pulumi for a command that needs none", () => {
    const script = `require("./dist/cli/program").buildProgram("validate"); Object.keys(require.cache).join()`;
    const { stdout } = node("--print", script);
    assert.match(stdout, /commands.validate/);
    assert.doesNotMatch(stdout, /@pulumi|@kubernetes|commands.plan/);
  });

  it("prints the package's version", () => {
    const { version } = JSON.parse(readFileSync(join(projectRoot, "package.json"), "utf8"));
    const { status, stdout } = node("dist/cli/main.js", "--version");
    assert.deepEqual([status, stdout], [0, `${version}\n`]);
  });
});
