/** The one comment that holds a pull request's plans. Its first line records their IDs, for the apply after the merge. */
const { existsSync, readFileSync } = require("node:fs");
const { join } = require("node:path");

const recordLine = /^<!-- talos-fleet (\{.*\}) -->/;

/** Anyone can write a comment that looks like ours, but not under this name. */
async function findComment({ github, context }, issue_number) {
  const comments = await github.paginate(github.rest.issues.listComments, { ...context.repo, issue_number });
  return comments.find(({ user, body }) => user?.login === "github-actions[bot]" && recordLine.test(body));
}

const read = (file) => (existsSync(file) ? readFileSync(file, "utf8") : "");

/** @param folder Holds `<index of the stack>.{md,json}`, for each preview that could be made. */
async function publishPlans({ github, context }, stacks, folder) {
  const { number, head } = context.payload.pull_request;
  const run = `${context.serverUrl}/${context.repo.owner}/${context.repo.repo}/actions/runs/${context.runId}`;
  const plans = stacks.map((stack, i) => {
    const report = read(join(folder, `${i}.md`));
    if (!report) return { stack, report: `### \`${stack}\`\n\n**No plan could be made.** The run's log says why.\n` };
    return { stack, report, id: JSON.parse(read(join(folder, `${i}.json`))).id };
  });
  const record = { commit: head.sha, plans: Object.fromEntries(plans.map(({ stack, id }) => [stack, id])) };
  const body = [
    `<!-- talos-fleet ${JSON.stringify(record)} -->`,
    ...plans.map(({ report }) => report),
    `For commit ${head.sha}. [The run](${run}) has each whole plan as JSON.`,
  ].join("\n\n");
  const existing = await findComment({ github, context }, number);
  if (existing) await github.rest.issues.updateComment({ ...context.repo, comment_id: existing.id, body });
  else await github.rest.issues.createComment({ ...context.repo, issue_number: number, body });
}

/** The ID of the stack's plan for the last commit of the pull request that this push merged, if there is one. */
async function reviewedPlan({ github, context }, stack) {
  const { data: pulls } = await github.rest.repos.listPullRequestsAssociatedWithCommit({
    ...context.repo,
    commit_sha: context.sha,
  });
  const merged = pulls.find((pull) => pull.merged_at && pull.merge_commit_sha === context.sha);
  const comment = merged && (await findComment({ github, context }, merged.number));
  if (!comment) return undefined;
  const { commit, plans } = JSON.parse(recordLine.exec(comment.body)[1]);
  return commit === merged.head.sha ? plans[stack] : undefined;
}

module.exports = { publishPlans, reviewedPlan };
