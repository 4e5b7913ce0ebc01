# Validates every pull request. One from this repository also gets a plan of each environment, in one comment.
# The repository variable FLEET_ENVIRONMENTS lists the stacks, such as ["staging", "production"].
name: Preview

# Never pull_request_target: a preview runs the pull request's code, and can read the stack's secrets.
on: pull_request

permissions:
  contents: read

concurrency:
  group: preview-${{ github.event.pull_request.number }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  validate:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - name: Validate
        run: |
          status=0
          for fleet in stacks/*/; do
            npm run -s fleet -- validate "$fleet" || status=$?
          done
          exit "$status"

  plan:
    if: >-
      github.event.pull_request.head.repo.full_name == github.repository
      && github.actor != 'dependabot[bot]'
      && vars.FLEET_ENVIRONMENTS != ''
    strategy:
      fail-fast: false
      matrix:
        stack: ${{ fromJSON(vars.FLEET_ENVIRONMENTS) }}
    runs-on: ${{ vars.FLEET_RUNNER || 'ubuntu-latest' }}
    environment: ${{ matrix.stack }}-preview
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
        with:
          kubeconfig: ${{ secrets.KUBECONFIG }}
      - name: Plan
        env:
          STACK: ${{ matrix.stack }}
          INDEX: ${{ strategy.job-index }}
          STACKS: ${{ strategy.job-total }}
          PULUMI_BACKEND_URL: ${{ vars.PULUMI_BACKEND_URL }}
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
          PULUMI_CONFIG_PASSPHRASE: ${{ secrets.PULUMI_CONFIG_PASSPHRASE }}
        run: |
          mkdir -p "$RUNNER_TEMP/plan"
          npm run -s fleet -- plan --stack "$STACK" --save "$RUNNER_TEMP/plan/$INDEX.json" \
            --markdown --max-bytes "$((62000 / STACKS))" | tee "$RUNNER_TEMP/plan/$INDEX.md"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: plan-${{ strategy.job-index }}
          path: ${{ runner.temp }}/plan
          overwrite: true

  comment:
    needs: plan
    if: ${{ !cancelled() && needs.plan.result != 'skipped' }}
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          sparse-checkout: .github
      - uses: actions/download-artifact@v4
        with:
          pattern: plan-*
          merge-multiple: true
          path: ${{ runner.temp }}/plans
      - uses: actions/github-script@v7
        env:
          STACKS: ${{ vars.FLEET_ENVIRONMENTS }}
          PLANS: ${{ runner.temp }}/plans
        with:
          script: |
            const { publishPlans } = require("./.github/scripts/plan-comment.cjs");
            await publishPlans({ github, context }, JSON.parse(process.env.STACKS), process.env.PLANS);
