import assert from "node:assert/strict";
import { planPage } from "../../../cli/html/plan";
import { commentBytes, leastBytes, markdownReport } from "../../../cli/plan/markdown";
import { terminalReport } from "../../../cli/plan/terminal";
import { addQuota, everyTenant, guard, planWithImpact, roll } from "../../operations/impact/support";
import { baseFleet, baseTenant } from "../../operations/plan/support/edits";

describe("the impact statement in a report", () => {
  it("gives a disturbed tenant its answers, reasons and notice, and ends with the counts", async () => {
    const arrange = (cluster) => (addQuota(cluster, { pods: "2" }), cluster.forbidden.push("Node"));
    const report = terminalReport(await planWithImpact(roll, { given: { "tenant.ring": "early" }, arrange }));
    assert.deepEqual(/\nImpact\n(.*?)\n\n/s.exec(report)[1].split("\n"), [
      "  tenant-acme/acme: as few as 3 of 4 workers ready, API server unchanged; no outage, OVER QUOTA, hosts unknown, no drain blocked",
      "      When: ring early, any time, about 4 minutes",
      "      Pool md0: 4 workers drained, as few as 3 of 4 workers ready",
      "      ResourceQuota quota has 2 of 2 left of pods, and the peak needs 4.",
      "      The free room on the hosts is unknown. nodes is forbidden.",
      "      Notice: We will carry out maintenance on your Kubernetes cluster acme. We will replace 4 worker nodes. Pods " +
        "will move to other nodes, and at least 3 of the 4 will stay ready. It should take about 4 minutes.",
    ]);
    assert.match(report, /\nImpact: 1 tenant disturbed; 1 over quota; 1 with unknowns\.$/);
  });

  it("gives tenants that notice nothing one line together", async () => {
    const fleet = baseFleet([baseTenant("a"), baseTenant("b")]);
    const report = terminalReport(
      await planWithImpact(everyTenant({ "tenant.labels": { owner: "sales" } }), { fleet }),
    );
    assert.match(
      report,
      /\nImpact\n {2}tenant-a\/a, tenant-b\/b: 4 of 4 workers ready, API server unchanged; no outage.*\n +Notice: .* cluster NAME\. No node will be drained.*\n\n/,
    );
    assert.doesNotMatch(report, /disturbed/);
  });

  it("words a tenant that starts, one that goes and a roll that costs no worker as what they are", async () => {
    const [a, b] = [baseTenant("a"), { ...baseTenant("b"), deletionProtection: false }];
    const between = async (before, after) =>
      terminalReport(await planWithImpact(() => baseFleet(after), { fleet: baseFleet(before) }));
    assert.match(
      await between([a], [a, b]),
      /tenant-b\/b: not running yet, API server starts; .*, no estimate before a worker has joined\n/,
    );
    const deleted = await between([a, b], [a]);
    assert.match(deleted, /The tenant is deleted\./);
    assert.doesNotMatch(deleted, /drained/);
    const gentle = await planWithImpact(roll, { given: { "pool.maxUnavailable": "0" } });
    assert.match(terminalReport(gentle), /other nodes, and as many nodes as now will stay ready\./);
  });

  it("has the notice of every tenant in each format, and counts a changed addon as a disturbance", async () => {
    const given = { "tenant.addons.certManager.enabled": true };
    const cases = [
      [{ "tenant.addons.certManager.enabled": false }, true, /We will change or remove add-ons.* No node will be/],
      [{ "pool.minReplicas": 6 }, false, /We will add 2 worker nodes/],
      [{ "tenant.hibernated": true }, true, /no node is ready\. The Kubernetes API will be unavailable[^.]*\.$/],
    ];
    for (const [edit, disturbed, words] of cases) {
      const plan = await planWithImpact(edit, { given });
      const [{ notice, ...impact }] = plan.impact.tenants;
      assert.match(notice, words);
      assert.equal(impact.disturbed, disturbed);
      const page = planPage(plan, { members: [], isWhole: true, now: 0 });
      for (const report of [terminalReport(plan), markdownReport(plan), page]) assert.ok(report.includes(notice));
    }
  });

  it("keeps what a cluster says inside code spans, and out of the terminal's control", async () => {
    const plan = await planWithImpact(roll, { guards: [guard("shop/`@all <b>\n# x\u001b[2J", ["acme-md0-0"])] });
    const markdown = markdownReport(plan);
    assert.match(markdown, /@all/);
    assert.doesNotMatch(markdown.replace(/(`+).*?[^`]\1(?!`)/g, ""), /@all|<b>|# x/);
    assert.ok(!terminalReport(plan).includes("\u001b"));
  });

  it("stays within any size of comment, with the one tenant that has a problem first among 200", async () => {
    const plan = await planWithImpact(roll);
    const blocked = (await planWithImpact(roll, { guards: [guard("shop/db", ["acme-md0-0"])] })).impact.tenants[0];
    const copies = (of) => Array.from({ length: 200 }, (_, i) => ({ ...of(i), tenant: `tenant-t${i}/t${i}` }));
    const tenants = copies((i) => (i === 150 ? blocked : { ...plan.impact.tenants[0], seconds: 60 * (i % 40) }));
    const large = { ...plan, tenants: copies(() => plan.tenants[0]), impact: { ...plan.impact, tenants } };
    for (const most of [leastBytes, 5000, 20_000, commentBytes]) {
      const comment = markdownReport(large, most);
      assert.ok(Buffer.byteLength(comment) <= most, `${most}`);
      assert.match(
        comment,
        /200 tenants disturbed; 1 with a blocked drain[^]*#### Impact\n\n- `tenant-t150\/t150`.*DRAIN BLOCKED/,
      );
    }
    // Only the notices and details give way while the rest fits.
    assert.match(markdownReport(large), /VMs: `acme-md0-0`/);
    assert.doesNotMatch(markdownReport(large), /Notice:|more lines/);
  });
});
