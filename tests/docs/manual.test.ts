import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { buildProgram } from "../../cli/program";
import { allBlocksOf, blocksOf, commandsOf, pages, usesOf, withoutBlocks } from "../support/manual";
import { projectRoot } from "../support/shared-data";
import { faultOf } from "./support/samples";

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

  it("has every page in the index", () => {
    const index = pages.find(({ path }) => path === "docs/README.md")!;
    const listed = [index.path, ...linksOf(index.text).map((link) => join("docs", link))];
    assert.deepEqual(
      pages.map(({ path }) => path).filter((path) => !listed.includes(path)),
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

  it("marks each block with a language, so that no YAML goes unchecked", () => {
    const known = ["sh", "text", "diff", "yaml", "json", "js", "ts", "python", "go", "mermaid"];
    const unknown = pages.flatMap(({ path, text }) =>
      allBlocksOf(text).flatMap(({ language }) => (known.includes(language) ? [] : [`${path}: "${language}"`])),
    );
    assert.deepEqual(unknown, []);
  });

  it("shows only YAML that is valid", () => {
    const samples = pages.flatMap(({ path, text }) => blocksOf(text, "yaml").map((block) => ({ path, text, block })));
    assert.ok(samples.length > 20);
    const faults = samples.flatMap(({ path, text, block }) => {
      const fault = faultOf(block, text);
      return fault ? [`${path}:\n${block}${fault}`] : [];
    });
    assert.ok(faults.length === 0, faults.join("\n\n"));
  });

  it("would be caught with a mistake in any kind of YAML, or with an unknown kind", () => {
    const mistakes = {
      "catalog: { images: [{ version: 13 }] }": /As a fleet file/,
      "tokens: { bootstrapGeneration: two }": /As keys of a tenant/,
      "diskSize: 20GB": /As keys of a pool: .*Write 20Gi/,
      "{ apiVersion: apps.cozystack.io/v1alpha1, kind: Kubernetes }": /As resources of Cozystack/,
      "customization: { extraKernelArg: [] }": /As a schematic/,
      "machine: { token: abc }": /As a patch of Talos/,
      "production: { air-gap: { allowedHost: [] } }": /As settings of the policy packs/,
      "{ apiVersion: v1, kind: Pod }": /It has no name/,
      "jobs: { plan: { runs-on: nowhere } }": /none of these/,
      "- a list": /none of these/,
    };
    for (const [block, expected] of Object.entries(mistakes)) assert.match(faultOf(block) ?? "", expected, block);
  });
});
