import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { statusMetrics } from "../../../cli/status/metrics";
import { findOnPath } from "../../../sandbox/tools/commands";
import { useFolder } from "../../operations/restore/support";
import { projectRoot } from "../../support/shared-data";
import { sampleStatus, sampleTime } from "../html/samples";

const alerts = join(projectRoot, "docs/guides/alerts.yaml");
const promtool = findOnPath("promtool");
const [well, broken, asleep] = sampleStatus(3).tenants.map(({ tenant }) => tenant);

/** A fleet on which every example alert but that of missing metrics has cause to fire. */
function troubled() {
  const status = sampleStatus(3);
  status.tenants[0].owner = 'a "stack"\\\nof_its_own 1';
  status.tenants[1].pools[0].workers.ready = 0;
  status.problems.push(
    { tenant: well, severity: "warning", link: "hand-edit" },
    { ...status.problems[0], pool: "other" },
  );
  status.unchecked.push({ what: "Secret", reason: "forbidden" });
  status.endDates.push(
    { kind: "certificate", name: "signer's certificate", date: "2026-08-20", due: true, tenants: [well] },
    { kind: "talos", name: "v1.99", due: false, tenants: [well] },
  );
  status.waves.at(-1).state = "halted";
  return status;
}

const samplesOf = async (status) =>
  (await statusMetrics(status, sampleTime)).split("\n").filter((line) => line && !line.startsWith("#"));

describe("status --prometheus", () => {
  const inFolder = useFolder();

  it("gives each tenant, pool and end date its samples, and none for what is not known", async () => {
    const samples = await samplesOf(troubled());
    for (const expected of [
      `tenant_problems{tenant="${broken}",severity="error",link="drain"} 2`,
      `tenant_state{tenant="${broken}",state="ok"} 0`,
      `tenant_hibernated{tenant="${asleep}"} 1`,
      `pool_workers{tenant="${broken}",pool="main",state="up_to_date"} 2`,
      `end_timestamp_seconds{kind="kubernetes",name="v1.35",tenant="${well}"} ${Date.parse("2027-02-28") / 1000}`,
      `tenant_info{tenant="${well}",ring="canary",version="v1.35.6",owner="a \\"stack\\"\\\\\\nof_its_own 1"} 1`,
    ])
      assert.ok(samples.includes(`talos_fleet_${expected}`), expected);
    assert.doesNotMatch(samples.join("\n"), /end_timestamp_seconds.*v1\.99/);
    assert.doesNotMatch((await samplesOf({ ...troubled(), waves: undefined })).join(), /rollout_halted/);
  });

  it("has every metric on its page", async () => {
    const page = readFileSync(join(projectRoot, "docs/reference/metrics.md"), "utf8");
    const names = (text) => [...new Set(text.match(/talos_fleet_\w+/g))].sort();
    assert.deepEqual(names(page), names((await samplesOf(troubled())).join()));
  });

  if (!promtool) return void it.skip("skipped: promtool is not on PATH");

  function accepts(args, input = "") {
    const { status, stdout, stderr } = spawnSync(promtool, args, { input, encoding: "utf8" });
    assert.equal(status, 0, stdout + stderr);
  }

  it("passes promtool's checks, with tenants and with none", async () => {
    for (const status of [troubled(), sampleStatus(0)])
      accepts(["check", "metrics"], await statusMetrics(status, sampleTime));
  });

  it("fires each example alert for its cause, and none for a fleet that is well", async () => {
    const { rules } = load(readFileSync(alerts, "utf8")).groups[0];
    // A test's clock starts at zero, so its timestamp is given: it either keeps up, or stands still.
    const scenario = async (status, step, firing) => ({
      interval: "1m",
      input_series: (await samplesOf(status)).map((line) => {
        const [, series, value] = /^(.*) (\S+)$/.exec(line);
        return { series, values: series.includes("status_timestamp") ? `0+${step}x70` : `${value}+0x70` };
      }),
      promql_expr_test: [
        {
          expr: 'count by (alertname) (ALERTS{alertstate="firing"})',
          eval_time: "65m",
          exp_samples: firing.map((name) => ({ labels: `{alertname="${name}"}`, value: 1 })),
        },
      ],
    });
    const [missing, ...rest] = rules.map(({ alert }) => alert);
    const { tenants, ...calm } = { ...sampleStatus(3), problems: [], endDates: [] };
    const fine = { ...calm, tenants: tenants.filter(({ state }) => state === "ok") };
    const tests = [
      await scenario(troubled(), 60, rest),
      await scenario(fine, 60, []),
      await scenario(fine, 0, [missing]),
    ];
    writeFileSync(inFolder("test.json"), JSON.stringify({ rule_files: [alerts], evaluation_interval: "1m", tests }));
    accepts(["test", "rules", inFolder("test.json")]);
  });
});
