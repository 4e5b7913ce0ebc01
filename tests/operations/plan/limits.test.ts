import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { approvalProblem, digestSteps, readApproval } from "../../../operations/plan/approval";
import { conditions, failOnProblems, limitProblem } from "../../../operations/plan/limits";
import { policyPacks, readPolicySettings } from "../../../operations/plan/policies";
import { resolved } from "../../support/fleets";
import { baseFleet, edited } from "./support/edits";
import { deploy, planBetween, planOfEdit, stepsBetween, unreadable } from "./support/simulate";

const roll = { "pool.diskSize": "30Gi" };

describe("the gates of a plan", () => {
  let dir;
  const file = (name, text) => (writeFileSync(join(dir, name), text), join(dir, name));
  before(() => (dir = mkdtempSync(join(tmpdir(), "talos-fleet-gates-"))));
  after(() => rmSync(dir, { recursive: true }));

  describe("--fail-on", () => {
    const cases = [
      ["a refactor", { "pool.diskSize": "20480Mi" }, []],
      ["a change in place", { "pool.maxReplicas": 4 }, ["change"]],
      ["a roll", roll, ["roll", "change"]],
      ["a renamed pool", { "tenant.nodeGroups": { other: {} } }, ["delete", "change"]],
      ["a removed tenant", { tenants: [] }, ["delete", "change"]],
      ["a lower bound than the pool's size", { "pool.maxReplicas": 1 }, ["shrink", "change"]],
      ["a new token", { "tenant.tokens.bootstrapGeneration": 2 }, ["roll", "secret", "change"]],
    ];
    for (const [title, values, expected] of cases) {
      it(`meets ${title} with ${expected.join(", ") || "nothing"}`, () => {
        const plan = planOfEdit(values);
        assert.deepEqual(
          Object.keys(conditions).filter((name) => failOnProblems(plan, [name]).length > 0),
          expected,
        );
      });
    }
  });

  describe("the limit on replaced VMs", () => {
    it("counts live VMs, and says how to go on", () => {
      const plan = planOfEdit(roll, { replicas: 5 });
      assert.equal(limitProblem(plan, 5), undefined);
      assert.match(limitProblem(plan, 4), /replaces 5 VMs, and the limit is 4.*rollout.*--max-replaced 5/);
    });

    it("assumes full pools where the cluster cannot be read", () => {
      const [before, after] = [{}, roll].map((values) => deploy(edited(baseFleet(), values)).objects);
      assert.match(limitProblem(planBetween(before, after, unreadable), 9), /up to 10 VMs/);
    });
  });

  describe("an approval", () => {
    it("holds through autoscaling, by its ID or by its file", () => {
      const approved = planOfEdit(roll);
      for (const given of [approved.id, file("plan.json", JSON.stringify(approved))]) {
        assert.equal(approvalProblem(readApproval(given), planOfEdit(roll, { replicas: 4 })), undefined);
      }
    });

    it("refuses another value, and names what differs", () => {
      const approval = readApproval(file("plan.json", JSON.stringify(planOfEdit(roll))));
      const problem = approvalProblem(approval, planOfEdit({ "pool.diskSize": "31Gi" }));
      assert.match(problem, /different: update MachineDeployment tenant-acme\/acme-md0/);
      assert.match(problem, /not approved: create KubevirtMachineTemplate/);
      assert.match(problem, /no longer planned: create KubevirtMachineTemplate/);
    });

    it("covers the content of a Secret, which the engine hides", () => {
      const secret = (text) => ({ apiVersion: "v1", kind: "Secret", metadata: { name: "a" }, stringData: text });
      const steps = stepsBetween([], [secret("[secret]")]);
      assert.notDeepEqual(digestSteps(steps, [secret({ a: "view" })]), digestSteps(steps, [secret({ a: "admin" })]));
    });

    it("cannot be the plan of a failed preview, or a missing file", () => {
      for (const given of [file("failed.json", '{"steps": []}'), join(dir, "absent"), ""]) {
        assert.throws(() => readApproval(given), /neither a plan's ID nor a file/);
      }
    });
  });

  it("lets an air gap reach its own hosts, and leaves a connected fleet's images alone", () => {
    const rule = (values, own?) =>
      policyPacks(["production"], { production: { "air-gap": own } }, resolved(edited(baseFleet(), values)))[0].config[
        "air-gap"
      ];
    const airGap = {
      "platform.airGap": { registry: "registry.example.org", imageFactoryURL: "https://files.example.org" },
    };
    assert.equal(rule({}), "disabled");
    assert.equal(rule(airGap, "mandatory").enforcementLevel, "mandatory");
    const hosts = rule(airGap, { allowedHosts: ["own.example.org"] }).allowedHosts;
    assert.deepEqual(
      hosts.sort(),
      ["files", "own", "registry"].map((name) => `${name}.example.org`),
    );
  });

  it("refuses a misspelt rule in the policy file, which the engine would ignore", () => {
    file("prod.policy.yaml", "production:\n  clone-requird: mandatory\n");
    assert.throws(() => readPolicySettings(undefined, join(dir, "prod")), /The nearest is clone-required/);
    assert.deepEqual(readPolicySettings(undefined, join(dir, "other")), {});
  });
});
