import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { projectRoot } from "../../support/shared-data";
import { fixturesOf, releases, restoredStack, stateOf } from "./fixtures";

/** By kind, the fields that an update must leave alone: they hold a secret, or they replace workers. */
const frozen = [
  [/^Secret$/, /^(data|stringData)\b/],
  [/^RandomPassword$/, /^/],
  [/^(Certificate|DataVolume|\w+Template)$/, /^spec\b/],
  [/^MachineDeployment$/, /^spec(\.template\b|$)/],
];

/** The steps that no upgrade may take. A new resource is harmless by itself, and so is an update of another field. */
function harmOf(steps) {
  return steps.flatMap(({ op, urn, detailedDiff, diffReasons }) => {
    const [type, name] = [urn.split("::")[2].split("$").at(-1), urn.split("::").at(-1)];
    const kind = type
      .split(":")
      .at(-1)
      .replace(/Patch$/, "");
    // A default provider has its SDK's version in its name.
    if (["same", "create"].includes(op) || (type.startsWith("pulumi:providers:") && name.startsWith("default")))
      return [];
    if (op !== "update") return [`${op} ${kind} ${name}`];
    const changed =
      Object.keys(detailedDiff ?? {}).length > 0 ? Object.keys(detailedDiff) : (diffReasons ?? ["spec", "data"]);
    const touches = ([kinds, fields]) => kinds.test(kind) && changed.some((path) => fields.test(path));
    return frozen.some(touches) ? [`update ${kind} ${name}`] : [];
  });
}

async function preview(stack) {
  const { status, stdout, output } = await stack.pulumi("preview", "--json", "--show-sames");
  assert.ok(stdout.startsWith("{"), output);
  const { steps = [], diagnostics = [] } = JSON.parse(stdout);
  const errors = diagnostics.filter(({ severity }) => severity === "error").map(({ message }) => message);
  return { status, steps, harm: [...harmOf(steps), ...errors] };
}

/** The engine and the provider are real. What a preview changes follows from the program and the state alone. */
export function upgrades(lab) {
  const stacks = new Map();
  const stackOf = async (fixture) => {
    if (!stacks.has(fixture.folder)) stacks.set(fixture.folder, await restoredStack(lab.sandbox, lab.dir, fixture));
    return stacks.get(fixture.folder);
  };

  it("has fixtures of this version", () => {
    const { version } = JSON.parse(readFileSync(join(projectRoot, "package.json"), "utf8"));
    assert.ok(releases().includes(version), "Run: npm run upgrade-fixture");
  });

  for (const fixture of releases().flatMap(fixturesOf)) {
    it(`${fixture.release} ${fixture.name}: replaces nothing, deletes nothing and changes no secret`, async () => {
      const { status, steps, harm } = await preview(await stackOf(fixture));
      assert.deepEqual(harm, []);
      assert.equal(status, 0);
      // Without this, a state that failed to load would pass as a first deployment.
      const { resources } = JSON.parse(stateOf(fixture)).deployment;
      const kept = steps.filter(({ op }) => op === "same" || op === "update");
      assert.ok(kept.length >= resources.filter(({ type }) => !type.startsWith("pulumi:providers:")).length);
    });
  }

  it("would notice a rolled pool and a new token, and not a changed bound", async () => {
    const fixture = fixturesOf("0.1.0").find(({ name }) => name === "cozystack-files");
    const edited = readFileSync(join(fixture.folder, "fleet.yaml"), "utf8")
      .replace("diskSize: 60Gi", "diskSize: 61Gi")
      .replace("talosGeneration: 2", "talosGeneration: 3")
      .replace("maxSurge: 1", "maxSurge: 2");
    const { status, harm } = await preview((await stackOf(fixture)).write(edited));
    const found = harm.join("\n");
    assert.equal(status, 0, found);
    assert.match(found, /^replace KubevirtMachineTemplate .*\/gpu\/machine$/m);
    assert.match(found, /^update MachineDeployment .*\/store-gpu$/m);
    assert.match(found, /^update Secret .*\/rotated-talos-secrets$/m);
    assert.doesNotMatch(found, /sized/);
  });
}
