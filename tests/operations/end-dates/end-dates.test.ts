import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { endDateLines } from "../../../cli/end-dates";
import { fleetComment } from "../../../cli/plan/fleet-report";
import { LiveView } from "../../../components/live/view";
import { endDatesSchema, supportEnd } from "../../../components/model/platform/end-dates";
import { builtInPatches } from "../../../components/model/platform/versions";
import { lifespansOf } from "../../../components/model/tenant/lifespans";
import { dayOf, today } from "../../../operations/end-dates/model";
import { dueIn, dueInFleet, readCertificates } from "../../../operations/plan/end-dates";
import { noPlan } from "../../../operations/plan/stack-plan";
import { Clock } from "../../../operations/status/diagnosis";
import { runningEndDates } from "../../../operations/status/end-dates";
import { describeFleet } from "../../../operations/status/report";
import { issue } from "../../../sandbox/certificates";
import { check, golden, goldenNamed, poolFleet, refuses, resolved } from "../../support/fleets";
import { MemoryCluster, now } from "../../support/memory-cluster";
import { projectRoot } from "../../support/shared-data";
import { base64, fleet, healthyCluster, inDays } from "../status/support";

const said = (endDates) => endDateLines(endDates).flatMap(({ text, depth }) => (depth === 0 ? text : []));

const planned = async (data, day, cluster = new MemoryCluster()) =>
  dueInFleet(resolved(data), await readCertificates(cluster), day);

async function running(cluster, day, request = {}) {
  const view = new LiveView(cluster);
  const status = await describeFleet(view, new Clock(now, 600));
  return { status, endDates: runningEndDates(view, status, { day, isWhole: true, ...request }) };
}

describe("end dates", () => {
  const lateTalos = { talos: { "v1.13": "2099-01-01" } };
  const withDates = (endDates, pool = {}) => poolFleet(pool, { platform: { endDates: { ...lateTalos, ...endDates } } });

  it("are due from 90 days ahead, through the last day and after it", async () => {
    const on = async (day) => said((await planned(withDates({}), day)).endDates);
    assert.deepEqual(await on("2026-11-29"), []);
    assert.deepEqual(await on("2026-11-30"), ["Kubernetes v1.35 loses support after 2027-02-28, in 90 days."]);
    assert.deepEqual(await on("2027-02-28"), ["Kubernetes v1.35 loses support after 2027-02-28, today."]);
    assert.deepEqual(await on("2027-03-01"), ["Kubernetes v1.35 lost support after 2027-02-28, 1 day ago."]);
  });

  it("are the same from what a program tells of its tenants as from the files", async () => {
    const data = withDates({ kubernetes: { "v1.35": "2026-01-01" } });
    const told = JSON.stringify(resolved(data).tenants.map(({ tenant }) => lifespansOf(tenant)));
    const { endDates } = dueIn(JSON.parse(told), await readCertificates(new MemoryCluster()), "2026-01-02");
    assert.deepEqual(said(endDates), ["Kubernetes v1.35 lost support after 2026-01-01, 1 day ago."]);
    assert.deepEqual(endDates, (await planned(data, "2026-01-02")).endDates);
  });

  it("count a pool's own version, and say where a date is only planned", async () => {
    assert.deepEqual(said((await planned(poolFleet({ version: "v1.33" }), "2026-07-01")).endDates), [
      "Kubernetes v1.33 lost support after 2026-06-28, 3 days ago.",
      "Talos v1.13 is planned to lose support after 2026-08-27, in 57 days.",
    ]);
  });

  it("take the platform's dates and notice, however a minor is spelt", async () => {
    const text = `platform:
  dataStore: a
  endDates: {warnDays: 400, kubernetes: {1.35: 2028-01-31, 1.30: 2020-01-01}, talos: {v1.13: 2099-01-01}}
tenants: [{name: a, namespace: b}]`;
    assert.deepEqual(said((await planned(text, "2027-01-31")).endDates), [
      "Kubernetes v1.35 loses support after 2028-01-31, in 365 days.",
    ]);
    assert.equal(supportEnd(resolved(text).platform.endDates, "kubernetes", "v1.30.2").date, "2020-01-01");
  });

  it("refuse a date, a minor or a day that is none, and never fail a fleet whose dates have passed", () => {
    const at = "platform.endDates.kubernetes";
    refuses(withDates({ kubernetes: { "v1.35": "2027-02-30" } }), `${at}["v1.35"]`, /is not a date/);
    refuses(withDates({ kubernetes: { "v1.35.6": "2027-02-28" } }), `${at}["v1.35.6"]`, /not a Kubernetes minor/);
    refuses(withDates({ kubernetes: { "v1.35": "2027-02-28", 1.35: "2027-03-28" } }), `${at}["1.35"]`, /given twice/);
    assert.throws(() => today({ asOf: "tomorrow" }), /--as-of: "tomorrow" is not a date/);
    assert.deepEqual(
      check(withDates({ kubernetes: { "v1.35": "2001-01-01" } })).problems,
      check(withDates({})).problems,
    );
  });

  it("name a golden's users, from the files and from the cluster alike", async () => {
    const images = ["v1.13.6", "v1.13.5"].map((version) => golden(version, { deprecatedAfter: "2026-03-01" }));
    const data = poolFleet({}, { catalog: { images } });
    const goldens = (endDates) =>
      endDates.filter(({ kind }) => kind === "golden").map(({ name, tenants, due }) => [name, tenants, due]);
    const expected = [
      [`cozy-public/${goldenNamed("v1.13.5")}`, [], true],
      [`cozy-public/${goldenNamed()}`, ["tenant-acme/acme"], true],
    ];
    assert.deepEqual(goldens((await planned(data, "2026-02-01")).endDates), expected);
    const cluster = healthyCluster({}, resolved(data));
    assert.deepEqual(goldens((await running(cluster, "2026-02-01")).endDates), expected);
    cluster.merge("DataVolume", "v1.13.5", { metadata: { annotations: { "talos-fleet/deprecated-after": "soon" } } });
    assert.deepEqual(goldens((await running(cluster, "2026-02-01")).endDates), [expected[1]]);
  });

  it("leave a tenant ok long after its versions have ended, and call an unknown end unknown", async () => {
    const cluster = healthyCluster();
    cluster.merge("MachineDeployment", "", {
      metadata: { annotations: { "talos-fleet/built-from": '{"talos.version":"v1.99.0"}' } },
    });
    const { status, endDates } = await running(cluster, dayOf(now), { fleet });
    assert.deepEqual([status.tenants[0].state, status.problems], ["ok", []]);
    assert.deepEqual(
      endDates.map(({ name, due, daysLeft }) => [name, due, daysLeft]),
      [
        ["v1.35", true, -6517],
        ["signer's certificate", false, 300],
        ["Talos CA", false, 300],
        ["v1.99", false, undefined],
      ],
    );
  });

  it("tell of a renewal that is late or not served, and of the workers' copy of a CA", async () => {
    const seconds = Math.round((Date.parse(inDays(60)) - Date.now()) / 1000);
    const cluster = healthyCluster({
      talosCa: base64((await issue({ commonName: "talos", isCA: true, seconds })).cert),
    });
    cluster.merge("Certificate", "talos-ca", { status: { notAfter: inDays(20) } });
    cluster.merge("Certificate", "tls-cert", { status: { notAfter: inDays(360), revision: 2 } });
    const { endDates } = await planned(poolFleet(), dayOf(now), cluster);
    assert.deepEqual(said(endDates.filter(({ kind }) => kind === "certificate")), [
      "The Talos CA expires on 2045-01-21, in 20 days.",
      "The signer's certificate expires on 2045-01-26, in 25 days.",
      "The workers' copy of the Talos CA expires on 2045-03-02, in 60 days.",
    ]);
    cluster.forbidden = ["Certificate"];
    assert.match((await planned(poolFleet(), dayOf(now), cluster)).certificatesUnread, /certificates is forbidden/);
  });

  it("are a section of a pull request's comment", async () => {
    const comment = fleetComment({ ...noPlan("main", []), ...(await planned(withDates({}), "2027-02-01")) }, 2000);
    assert.match(
      comment,
      /#### End dates\n\n- Kubernetes `v1.35` loses support .*\n {2}- 1 tenant: `tenant-acme\/acme`/,
    );
  });

  it("exist for every built-in Kubernetes, and stand in the manual as in the code", () => {
    const dateOf = (product, minor) => supportEnd(endDatesSchema.parse({}), product, minor)?.date;
    for (const minor of Object.keys(builtInPatches)) assert.ok(dateOf("kubernetes", minor), minor);
    const page = readFileSync(join(projectRoot, "docs/reference/end-dates.md"), "utf8");
    const listed = [...page.matchAll(/^\| (Kubernetes|Talos) (v[\d.]+) +\| ([\d-]+)/gm)].map((row) =>
      row.slice(1).join(" "),
    );
    const known = ["Kubernetes", "Talos"].flatMap((product) =>
      Array.from({ length: 100 }, (_, i) => [product, `v1.${i}`, dateOf(product.toLowerCase(), `v1.${i}`)]),
    );
    assert.deepEqual(
      listed,
      known.flatMap((row) => (row[2] ? row.join(" ") : [])),
    );
  });
});
