import assert from "node:assert/strict";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { kubernetesSamples } from "../docs/support/samples";
import { assertShows, edited, sectionsOf } from "../docs/support/tutorial";
import { blocksOf, pages, usesOf } from "../support/manual";
import { projectRoot } from "../support/shared-data";
import { eventually, run } from "./support/run";
import { sequence } from "./support/sequence";

/** Keeps the first of the command lines that differ only in their values. */
function onePerForm(lines, words) {
  const formOf = (args) => args.filter((arg, i) => i < words || arg.startsWith("-")).join(" ");
  return lines.filter((args, i) => lines.findIndex((other) => formOf(other) === formOf(args)) === i);
}

describe("the README and the manual, followed on a copy of the repository", function () {
  this.timeout(60 * 60_000).slow(120_000);
  const [readme, tutorial] = ["README.md", "docs/tutorial.md"].map((name) => pages.find(({ path }) => path === name)!);
  const sections = sectionsOf(tutorial.text);
  const last = sections.pop();
  const test = sequence();
  let copy;
  let printed = "";

  // npm tells its scripts where their project is, which here would be the original.
  const inherited = Object.entries(process.env).filter(([name]) => !/^npm_(config_local|package)/.test(name));
  const env = { ...Object.fromEntries(inherited), npm_config_prefer_offline: "true", npm_config_audit: "false" };

  /** Each script starts with the variables that the one before it exported, as in the reader's terminal. */
  const terminal = ". ../exports; trap 'export -p > ../exports' EXIT";
  async function shell(script, args = [], expected = 0) {
    const { status, output } = await run("bash", ["-e", "-c", `${terminal}\n${script}`, "bash", ...args], {
      cwd: copy,
      env,
    });
    assert.equal(status, expected, `${script} ${args.join(" ")}\n${output.slice(-4000)}`);
    return output;
  }

  async function follow({ script, shown = "", diff }) {
    const file = join(copy, "stacks", "sandbox", "tenants.yaml");
    if (diff) return writeFileSync(file, edited(readFileSync(file, "utf8"), diff));
    async function attempt() {
      const output = await shell(script, [], shown.includes(": error: ") ? 1 : 0);
      assertShows(output, shown);
      return output;
    }
    // The reader is told to look again until the workers are there.
    printed += await (/ status | get nodes/.test(script) ? eventually(attempt, 600) : attempt());
  }

  const followSection = ({ title, actions }) =>
    test.step(`prints what the tutorial shows in "${title}"`, async function () {
      for (const action of actions) await follow(action);
      // Without Cluster API there are no workers for the rest to look at.
      if (!/Real: .*Cluster API/.test(printed)) this.test.parent.pending = true;
    });

  before(() => {
    copy = join(mkdtempSync(join(tmpdir(), "talos-fleet-")), "checkout");
    const generated = /^(\.git|\.sandbox|node_modules|dist|stacks\/Pulumi\.sandbox\.yaml)$/;
    cpSync(projectRoot, copy, { recursive: true, filter: (path) => !generated.test(relative(projectRoot, path)) });
    writeFileSync(join(dirname(copy), "exports"), "");
  });

  after(async () => {
    await run("npm", ["stop"], { cwd: copy, env });
    rmSync(dirname(copy), { recursive: true, force: true });
  });

  sections.forEach(followSection);

  test.step("has started with the README's command, said what it made and what to try, and printed its plan", () => {
    assert.ok(blocksOf(readme.text, "sh")[0].startsWith(sections[0].actions[0].script.trim()));
    for (const made of [/talos-worker-/, /Worker pools:/, /Try next:/]) assert.match(printed, made);
    assertShows(printed, blocksOf(readme.text, "text")[0]);
  });

  test.step("runs the manual's commands that only read, aimed at that fleet", async () => {
    const reading = ["validate", "render", "schema", "mirror-list", "doctor", "status", "images", "kubeconfig"];
    const aimed = usesOf("talos-fleet")
      .filter(({ args }) => reading.includes(args[0]))
      .map(({ args }) =>
        args.map((arg, i) =>
          // The tenant that the guides onboard is not here.
          ["--stack", "-s", "--context"].includes(args[i - 1]) ? "sandbox" : arg.replaceAll("initech", "acme"),
        ),
      );
    assert.ok(aimed.length >= reading.length);
    for (const args of onePerForm(aimed, 1)) await shell('node dist/cli/main.js "$@"', args);
  });

  test.step("has an API server accept each Kubernetes object that the manual shows", async () => {
    const items = kubernetesSamples().map((it) => ({ ...it, metadata: { ...it.metadata, namespace: undefined } }));
    const create = 'kubectl create --dry-run=server --validate=strict -f - <<< "$1"';
    assert.ok(items.length > 0);
    await shell(create, [JSON.stringify({ apiVersion: "v1", kind: "List", items })]);
    assert.match(await shell(create, [JSON.stringify({ ...items[0], misspelt: 1 })], 1), /unknown field "misspelt"/);
  });

  test.step("has pulumi, kubectl and the sandbox accept the flags that the manual gives them", async () => {
    const linesOf = (name) => usesOf(name).map(({ args }) => args);
    // Asked for help, these two still parse their flags. The sandbox's commands are harmless to run.
    for (const args of onePerForm(linesOf("pulumi"), 2)) await shell('pulumi "$@" --help', args);
    for (const args of onePerForm(linesOf("kubectl"), 3)) await shell('kubectl "$@" --help', args);
    for (const args of onePerForm(linesOf("sandbox"), 3)) await shell('node dist/sandbox/main.js "$@"', args);
    assert.match(await shell("! pulumi up --policy-pak x --help"), /unknown flag/);
  });

  followSection(last);
});
