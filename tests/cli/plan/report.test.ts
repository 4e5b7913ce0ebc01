import assert from "node:assert/strict";
import fc from "fast-check";
import { parsers } from "prettier/plugins/markdown";
import { leastBytes, markdownReport } from "../../../cli/plan/markdown";
import { terminalReport } from "../../../cli/plan/terminal";
import { refusedRun } from "../../../components/runtime/refused-run";
import { withProblems } from "../../../operations/plan/limits";
import { runProblems } from "../../../operations/plan/problems";
import { findingOf } from "../../../operations/pulumi/events";
import { diffOf } from "../../operations/diff/support";
import { baseFleet, baseTenant, edited } from "../../operations/plan/support/edits";
import { deploy, planBetween, planOfEdit } from "../../operations/plan/support/simulate";

const problem = (message, more = {}) => ({ severity: "error", source: "preview", message, ...more });

describe("the terminal report", () => {
  it("says why a pool rolls, which VMs go and what it needs, and ends with the summary", () => {
    const given = { "pool.resources": { cpu: 2, memory: "8Gi" }, "pool.maxSurge": 1 };
    const plan = planOfEdit({ "pool.diskSize": "30Gi" }, { given });
    assert.deepEqual(terminalReport(plan).split("\n"), [
      "Rolled",
      "  tenant-acme/acme pool md0: 2 VMs replaced; extra at the peak: 1 VM, 2 vCPU, 8 GiB of memory, 40 GiB of disk",
      "      diskSize: 20Gi → 30Gi",
      "      VMs: acme-md0-0, acme-md0-1",
      "",
      `Plan ${plan.id} for stack test`,
      "3 resources to change: 1 pool rolled, replacing 2 VMs.",
      "Extra at the peak: 1 VM, 2 vCPU, 8 GiB of memory, 40 GiB of disk.",
    ]);
  });

  it("says of a refactor that no workers are replaced", () =>
    assert.match(
      terminalReport(planOfEdit({ "pool.diskSize": "20480Mi" })),
      /Nothing changes: no workers are replaced\.$/,
    ));

  it("never says so of a preview that failed", () => {
    const report = terminalReport({ ...withProblems(planOfEdit({}), [problem("No.")]), id: undefined });
    assert.match(report, /Refused, with 1 error\.\nThe preview did not succeed/);
    assert.doesNotMatch(report, /no workers/);
  });

  it("counts a refusal once, and gives its reason first", () => {
    const reason = "Tenant a/b cannot be changed this way.";
    const told = (source, ...messages) =>
      runProblems(
        messages.map((message) => ({ severity: "error", message })),
        source,
      ).map(({ message }) => message);
    assert.deepEqual(told("preview", refusedRun, reason), [reason]);
    assert.deepEqual(told("preview", refusedRun), [refusedRun]);
    assert.deepEqual(told("update", refusedRun, reason), [reason, refusedRun]);
  });

  it("says that new bounds shrink a pool", () => {
    const report = terminalReport(planOfEdit({ "pool.maxReplicas": 2 }, { replicas: 5 }));
    assert.match(report, /pool md0 shrinks from 5 to 2 VMs/);
    assert.match(report.split("\n").at(-1), /1 pool shrunk/);
  });

  it("gives a tenant's new label one line, and speaks of no Secret", () => {
    const labels = { "tenant.labels": { "example.org/owner": "sales" } };
    const diffOfEdit = (more) => diffOf(baseFleet(), edited(baseFleet(), { ...labels, ...more }));
    assert.equal(diffOfEdit({ "tenant.tokens.bootstrapGeneration": 2 }).tenants[0].secrets.length, 3);
    const report = terminalReport(diffOfEdit({ "pool.maxReplicas": 12 }));
    assert.deepEqual(report.match(/\d\d objects relabelled: metadata\.labels\["example\.org\/owner"\]\n/g)?.length, 1);
    assert.match(report, /pool md0: MachineDeployment acme-md0 changed/);
    assert.doesNotMatch(report, /Secret|HelmRelease/);
  });

  it("cuts a rule's warnings short, and never its errors", () => {
    const many = (severity) =>
      Array.from({ length: 8 }, (_, i) => problem(`${severity} ${i}`, { severity, rule: "r" }));
    const report = terminalReport(withProblems(planOfEdit({}), [...many("error"), ...many("warning")]));
    assert.match(report, /error 7[^]*warning 4 .*\n {2}and 3 more/);
  });

  it("lets no text steer the terminal", () => {
    const report = terminalReport(withProblems(planOfEdit({}), [problem("a\u001b[2Jb\rc\u202ed")]));
    assert.match(report, /a \[2Jb c d/);
  });
});

describe("the Markdown report", () => {
  const flatten = (node) => [node, ...(node.children ?? []).flatMap(flatten)];

  it("keeps any text of a user inside code, as a Markdown parser reads it", async () => {
    const pieces = [
      "`",
      "``",
      "```",
      "\n",
      "\r",
      " ",
      "\\",
      "|",
      "**",
      "# ",
      "- ",
      "<img src=x>",
      "<!--",
      "@all",
      "[a](b)",
    ];
    const text = fc.array(fc.constantFrom(...pieces, "USER"), { maxLength: 8 }).map((parts) => parts.join(""));
    const plan = planOfEdit({ "pool.diskSize": "30Gi", "tenant.controlPlane.replicas": 3 });
    const [tenant] = plan.tenants;
    const structure = ["root", "heading", "paragraph", "strong", "list", "listItem", "text", "inlineCode"];
    const property = fc.asyncProperty(text, text, async (a, b) => {
      const objects = [{ action: "changed", kind: a, name: b, fields: [a] }];
      const causes = [{ field: a, from: b, to: a }];
      const pools = [{ ...tenant.pools[0], pool: b, causes, vms: { count: 1, names: [a] }, objects }];
      const hostile = {
        ...withProblems(plan, [problem(a, { subject: b, rule: b })]),
        ...{ stack: a, objects, goldens: [{ golden: b, action: "created" }] },
        tenants: [{ ...tenant, tenant: a, settings: causes, pools, objects, secrets: objects }],
      };
      for (const { type, value } of flatten(await parsers.markdown.parse(markdownReport(hostile), {}))) {
        assert.ok(structure.includes(type), type);
        if (type === "text") assert.doesNotMatch(value, /USER|[`@<|#[]/);
      }
    });
    await fc.assert(property, { seed: 4, numRuns: 150 });
  });

  describe("of 200 tenants with three pools each", () => {
    let plan;

    before(() => {
      const nodeGroups = { general: {}, ingress: {}, batch: {} };
      const tenants = Array.from({ length: 201 }, (_, i) => ({ ...baseTenant(`customer-${i}`), nodeGroups }));
      const mirrors = { "docker.io": { endpoints: ["https://mirror.example.test"] } };
      const next = edited(baseFleet(tenants.slice(0, 200)), { "platform.registries.mirrors": mirrors });
      next.tenants[150].nodeGroups = { ...nodeGroups, batch: { diskSize: "99Gi" } };
      plan = planBetween(deploy(baseFleet(tenants)).objects, deploy(next).objects);
    });

    for (const bytes of [undefined, 31_000]) {
      it(`names every rolled pool within ${bytes ? "half a" : "one"} GitHub comment`, () => {
        const report = markdownReport(plan, bytes);
        assert.ok(Buffer.byteLength(report) <= (bytes ?? 65_536));
        assert.match(report, /600 pools rolled, replacing 1200 VMs/);
        assert.equal(report.match(/`(general|ingress|batch)` 2 VMs/g).length, 600);
      });
    }

    it("says what it leaves out of less room, and keeps the deletion and the odd roll", () => {
      const report = markdownReport(plan, leastBytes);
      assert.ok(Buffer.byteLength(report) <= leastBytes);
      assert.match(report, /`tenant-customer-200\/customer-200`: the whole tenant/);
      assert.match(report, /`diskSize`: `20Gi` → `99Gi`/);
      assert.match(report, /… and \d+ more lines/);
    });
  });
});

describe("the engine's messages in a report", () => {
  const said = (...messages) =>
    runProblems(
      messages.flatMap((message) => findingOf({ diagnosticEvent: { severity: "error", message } }) ?? []),
      "preview",
    );

  it("come once each, without the engine's own chatter", () =>
    assert.deepEqual(
      said("b", "preview failed", "a", "b").map(({ message }) => message),
      ["a", "b"],
    ));

  it("lose the credentials that an API server quotes", () =>
    assert.doesNotMatch(
      said(`Invalid value: https://robot:hunter2@host/a and ${"k".repeat(43)}=`)[0].message,
      /hunter2|kkk/,
    ));

  it("send the reader to the fleet file to lift a tenant's protection", () =>
    assert.match(
      said('resource "x" cannot be deleted\nbecause it is protected. Run unprotect')[0].message,
      /deletionProtection: false/,
    ));
});
