import assert from "node:assert/strict";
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
      "      The hosts could not be read. nodes is forbidden.",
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
      /\nImpact\n {2}tenant-a\/a, tenant-b\/b: 4 of 4 workers ready, API server unchanged; no outage.*\n\n/,
    );
    assert.doesNotMatch(report, /Notice|disturbed/);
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
