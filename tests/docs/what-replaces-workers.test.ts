import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { format, resolveConfig } from "prettier";
import { goldenEditProblem } from "../../components/model/catalog/change-rules";
import { changeProblems, tenantFacts } from "../../components/model/tenant/change-rules";
import { poolsOf } from "../../operations/plan/model";
import { baseFleet, edited, expand, schemaKeys } from "../operations/plan/support/edits";
import { rows } from "../operations/plan/support/inputs";
import { deploy, planBetween } from "../operations/plan/support/simulate";
import { projectRoot } from "../support/shared-data";

function valid(fleet, earlier?) {
  const state = deploy(fleet, earlier);
  assert.deepEqual(state.errors ?? [], []);
  return state;
}

function isRefused(before, after) {
  const [old, next] = [before, after].map(({ fleet }) => tenantFacts(fleet.tenants[0].tenant.controlPlane));
  const volume = ({ objects }, name) => objects.find((o) => o.kind === "DataVolume" && o.metadata.name === name);
  const edit = (golden) =>
    volume(before, golden.name) && volume(after, golden.name)
      ? goldenEditProblem(golden, volume(before, golden.name), volume(after, golden.name))
      : undefined;
  return changeProblems(old, next, old.version).length > 0 || after.fleet.catalog.goldens.some(edit);
}

/** Makes the edit, and names what it does as the table would. */
function effectOf(key, { value, given, since, along }) {
  const first = edited(baseFleet(), given);
  const current = edited(first, since);
  const next = edited(current, { ...along, [key]: value });
  assert.notDeepEqual(next, current, "The row's value is there already.");
  const before = valid(current, since && valid(first));
  const after = valid(next, before);
  const plan = planBetween(before.objects, after.objects);
  if (plan.tenants.some(({ action }) => action === "deleted")) return "**New tenant**";
  if (isRefused(before, after)) return "Refused";
  if (plan.totals.pools.rolled === 0) {
    const asNew = [current, next].map((fleet) => valid(fleet).objects);
    return planBetween(...asNew).totals.pools.rolled > 0 ? "New pools" : "No";
  }
  const unexplained = poolsOf(plan)[0].causes.filter(({ field }) => field.endsWith("Ref"));
  if (!key.startsWith("pool.templateNames"))
    assert.deepEqual(unexplained, [], "built-from.ts does not list the input.");
  return "**Yes**";
}

describe("the table of what replaces workers", () => {
  it("has a row for every key of the schema, and for no other", () => {
    const listed = new Set(rows.flatMap(({ keys }) => expand(keys)));
    const missing = schemaKeys.filter((key) => !listed.has(key));
    assert.deepEqual(missing, [], `Add a row to tests/operations/plan/support/inputs.ts for: ${missing.join(", ")}`);
    assert.deepEqual(
      [...listed].filter((key) => !schemaKeys.includes(key)),
      [],
    );
  });

  it("is true of each key when a fleet is edited", function () {
    this.timeout(300_000);
    const wrong = rows.flatMap((row) =>
      expand(row.keys).flatMap((key) => {
        try {
          const effect = effectOf(key, row);
          return effect === row.effect ? [] : [`${key}: the row says ${row.effect}, and the edit says ${effect}`];
        } catch (error) {
          return [`${key}: ${error.message}`];
        }
      }),
    );
    assert.deepEqual(wrong, []);
  });

  it("is the table in the docs", async () => {
    const file = join(projectRoot, "docs/reference/what-replaces-workers.md");
    const page = readFileSync(file, "utf8");
    const lines = rows.map(({ keys, effect, note }) => `| \`${keys}\` | ${effect} | ${note} |`);
    const table = ["| Input | Replaces workers | Which, and when |", "| - | - | - |", ...lines].join("\n");
    const text = page.replace(/^\| Input +\|[^]*/m, () => `${table}\n`);
    assert.ok(text.includes(table));
    const expected = await format(text, { ...(await resolveConfig(file)), filepath: file });
    if (process.env.UPDATE_DOCS) writeFileSync(file, expected);
    else assert.ok(page === expected, "The page is out of date. Run this test with UPDATE_DOCS=1.");
  });
});
