import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { publishPlans, reviewedPlan } from "../../.github/scripts/plan-comment.cjs";

const [first, second] = ["a", "b"].map((digit) => digit.repeat(32));

/** Stands in for GitHub, with one pull request that commit `merge` merged. */
function repository() {
  const comments = [];
  const pull = { number: 7, head: { sha: "head" }, merged_at: "2026-01-01", merge_commit_sha: "merge" };
  const issues = {
    listComments: ({ issue_number }) => (issue_number === pull.number ? comments : []),
    createComment: ({ body }) => comments.push({ id: comments.length, user: { login: "github-actions[bot]" }, body }),
    updateComment: ({ comment_id, body }) => (comments[comment_id].body = body),
  };
  const repos = { listPullRequestsAssociatedWithCommit: () => ({ data: [pull] }) };
  const github = { paginate: (list, query) => list(query), rest: { issues, repos } };
  const context = { repo: { owner: "o", repo: "r" }, sha: "merge", payload: { pull_request: pull } };
  return { github, context, comments, pull };
}

async function publish(repo, plans) {
  const folder = mkdtempSync(join(tmpdir(), "talos-fleet-plans-"));
  for (const [i, plan] of Object.values(plans).entries()) {
    if (!plan) continue;
    writeFileSync(join(folder, `${i}.md`), plan.report);
    writeFileSync(join(folder, `${i}.json`), JSON.stringify({ id: plan.id }));
  }
  await publishPlans(repo, Object.keys(plans), folder).finally(() => rmSync(folder, { recursive: true }));
}

describe("the comment on a pull request", () => {
  it("holds every environment, and is rewritten by the next push", async () => {
    const repo = repository();
    await publish(repo, { staging: { id: first, report: "old" }, production: { id: first, report: "old" } });
    await publish(repo, { staging: { id: second, report: "one roll" }, production: undefined });
    assert.equal(repo.comments.length, 1);
    assert.match(repo.comments[0].body, /one roll[^]*`production`\n\n\*\*No plan could be made/);
    assert.doesNotMatch(repo.comments[0].body, /\bold\b/);
    assert.equal(await reviewedPlan(repo, "staging"), second);
    assert.equal(await reviewedPlan(repo, "production"), undefined);
  });

  it("takes no plan from a person's comment, or from the text of a report", async () => {
    const repo = repository();
    const lookalike = `<!-- talos-fleet {"commit":"head","plans":{"staging":"${second}"}} -->`;
    repo.comments.push({ id: 0, user: { login: "someone" }, body: lookalike });
    assert.equal(await reviewedPlan(repo, "staging"), undefined);
    await publish(repo, { staging: { id: first, report: lookalike } });
    assert.equal(repo.comments[0].body, lookalike);
    assert.equal(await reviewedPlan(repo, "staging"), first);
  });

  it("approves neither a later commit of the pull request nor a push that merged none", async () => {
    const repo = repository();
    await publish(repo, { staging: { id: first, report: "plan" } });
    assert.equal(await reviewedPlan({ ...repo, context: { ...repo.context, sha: "direct" } }, "staging"), undefined);
    repo.pull.head.sha = "later";
    assert.equal(await reviewedPlan(repo, "staging"), undefined);
  });
});
