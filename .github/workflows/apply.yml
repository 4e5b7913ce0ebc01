# Applies a merge to each stack of FLEET_ENVIRONMENTS in turn, and refuses any plan but the one on the pull request.
# If the fleet has rings or windows, the changes to running tenants are left to the workflow Rollout.
name: Apply

on:
  push:
    branches: [main]
  workflow_dispatch:
    inputs:
      stack:
        description: The stack to apply
        required: true
      plan:
        description: The ID of the plan. Without it, nothing may be rolled, deleted, shrunk or given a new secret
      max-replaced:
        description: The most VMs that it may replace, or all

permissions:
  contents: read

# An update that is cancelled may leave its stack locked. Without `queue`, a newer run cancels the one that waits.
concurrency:
  group: apply
  cancel-in-progress: false
  queue: max

defaults:
  run:
    shell: bash

jobs:
  apply:
    if: vars.FLEET_ENVIRONMENTS != '' && github.ref == 'refs/heads/main'
    strategy:
      max-parallel: 1
      matrix:
        stack: ${{ fromJSON(inputs.stack && format('[{0}]', toJSON(inputs.stack)) || vars.FLEET_ENVIRONMENTS) }}
    runs-on: ${{ vars.FLEET_RUNNER || 'ubuntu-latest' }}
    environment: ${{ matrix.stack }}
    permissions:
      contents: read
      pull-requests: read
    env:
      STACK: ${{ matrix.stack }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - id: reviewed
        if: github.event_name == 'push'
        uses: actions/github-script@v7
        with:
          result-encoding: string
          script: |
            const { reviewedPlan } = require("./.github/scripts/plan-comment.cjs");
            return (await reviewedPlan({ github, context }, process.env.STACK)) ?? "";
      - uses: ./.github/actions/setup
        with:
          kubeconfig: ${{ secrets.KUBECONFIG }}
      - name: Apply
        env:
          PLAN: ${{ inputs.plan || steps.reviewed.outputs.result }}
          MAX_REPLACED: ${{ inputs.max-replaced || vars.FLEET_MAX_REPLACED }}
          PULUMI_BACKEND_URL: ${{ vars.PULUMI_BACKEND_URL }}
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
          PULUMI_CONFIG_PASSPHRASE: ${{ secrets.PULUMI_CONFIG_PASSPHRASE }}
        run: |
          flags=(--fail-on "roll,delete,shrink,secret")
          if [ -n "$PLAN" ]; then flags=(--plan "$PLAN"); fi
          if [ -n "$MAX_REPLACED" ]; then flags+=(--max-replaced "$MAX_REPLACED"); fi
          npm run -s fleet -- up --stack "$STACK" --yes --defer "${flags[@]}"
