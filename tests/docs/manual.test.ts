import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { load } from "js-yaml";
import { buildProgram } from "../../cli/program";
import { check, fleetOf, platform } from "../support/fleets";
import { blocksOf, commandsOf, pages, usesOf, withoutBlocks } from "../support/manual";
import { projectRoot } from "../support/shared-data";

const linksOf = (text) =>
  [...withoutBlocks(text).matchAll(/\]\(([^)\s]+)\)/g)]
    .map(([, link]) => link)
    .filter((link) => !/^https?:/.test(link));

const anchorsOf = (text) =>
  [...withoutBlocks(text).matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

/** Parses a command line as talos-fleet does, and runs nothing. */
async function parse(args) {
  const program = buildProgram();
  for (const command of [program, ...program.commands]) command.configureOutput({ writeErr() {}, writeOut() {} });
  for (const command of program.commands) command.action(() => undefined);
  await program.parseAsync(args, { from: "user" }).catch((error) => {
    if (error.exitCode !== 0) throw error;
  });
}

describe("the manual", () => {
  it("links only to files and headings that exist", () => {
    const broken = pages.flatMap(({ path, text }) =>
      linksOf(text)
        .filter((link) => {
          const [file, anchor] = link.split("#");
          const target = join(projectRoot, file ? join(dirname(path), file) : path);
          return !existsSync(target) || (anchor && !anchorsOf(readFileSync(target, "utf8")).includes(anchor));
        })
        .map((link) => `${path}: ${link}`),
    );
    assert.deepEqual(broken, []);
  });

  it("has every page in the README", () => {
    const [readme, ...rest] = pages;
    const listed = linksOf(readme.text);
    assert.deepEqual(
      rest.map(({ path }) => path).filter((path) => !listed.includes(path)),
      [],
    );
  });

  it("shows every command, and only with arguments that it takes", async () => {
    const uses = usesOf("talos-fleet");
    for (const { path, args } of uses) await assert.doesNotReject(parse(args), `${path}: ${args.join(" ")}`);
    const shown = uses.map(({ args }) => args[0]);
    const names = buildProgram().commands.map((command) => command.name());
    assert.deepEqual(
      names.filter((name) => !shown.includes(name)),
      [],
    );
  });

  it("would be caught with a wrong flag", async () => {
    const [[, ...args]] = commandsOf("npm run -s fleet -- plan --stack a \\\n --fail-if roll > out.md  # a comment");
    await assert.rejects(parse(args), /unknown option '--fail-if'/);
  });

  it("names only scripts that package.json has", () => {
    const { scripts } = JSON.parse(readFileSync(join(projectRoot, "package.json"), "utf8"));
    const named = usesOf("npm")
      .filter(({ args }) => args[0] === "run")
      .map(({ args }) => args.slice(1).find((arg) => !arg.startsWith("-")));
    assert.ok(named.length > 0);
    assert.deepEqual(
      named.filter((name) => !scripts[name]),
      [],
    );
  });

  it("shows fleet files that are valid", () => {
    const sections = ["platform", "catalog", "tenants"];
    const samples = pages
      .flatMap(({ path, text }) => blocksOf(text, "yaml").map((block) => ({ path, block })))
      .filter(({ block }) => block.match(/^[\w-]+(?=:)/gm)?.every((key) => sections.includes(key)));
    assert.ok(samples.length > 3);
    for (const { path, block } of samples) {
      // A sample may show only the part that its page is about.
      const sample = load(block);
      const filler = sample.platform?.profile === "generic" ? { dataStore: platform.dataStore } : platform;
      const fleet = { tenants: fleetOf().tenants, ...sample, platform: { ...filler, ...sample.platform } };
      const errors = check(fleet).problems.filter(({ severity }) => severity === "error");
      assert.deepEqual(errors, [], `${path}: ${JSON.stringify(errors)}`);
    }
  });
});
