# Validates every pull request. One from this repository also gets a plan of each environment, in one comment.
# Any other gets a diff of each environment's files, in the run's summary.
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
            npm run -s fleet -- validate --strict "$fleet" || status=$?
          done
          exit "$status"

  # For a pull request that gets no plan. A fork's token cannot comment, so the reports go to the run's summary.
  diff:
    if: >-
      !(github.event.pull_request.head.repo.full_name == github.repository
      && github.actor != 'dependabot[bot]'
      && vars.FLEET_ENVIRONMENTS != '')
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      # What is checked out is the pull request merged into its base, which is that commit's first parent.
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          fetch-depth: 2
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - name: Compare the files
        run: |
          side() { if git cat-file -e "$1" 2>/dev/null; then echo "$1"; else echo /dev/null; fi; }
          fleets() { git ls-tree -dz --name-only "$1" stacks/; }
          mapfile -td '' all < <({ fleets HEAD^; fleets HEAD; } | sort -zu)
          status=0
          for fleet in "${all[@]}"; do
            npm run -s fleet -- diff "$(side "HEAD^:$fleet")" "$(side "HEAD:$fleet")" --markdown |
              tee -a "$GITHUB_STEP_SUMMARY" || status=$?
          done
          exit "$status"

  affected:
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
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
        with:
          kubeconfig: ${{ secrets.KUBECONFIG }}
      - name: List the affected stacks
        env:
          STACK: ${{ matrix.stack }}
          INDEX: ${{ strategy.job-index }}
          JOBS: ${{ vars.FLEET_JOBS || 8 }}
          PULUMI_BACKEND_URL: ${{ vars.PULUMI_BACKEND_URL }}
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
          PULUMI_CONFIG_PASSPHRASE: ${{ secrets.PULUMI_CONFIG_PASSPHRASE }}
        run: |
          mkdir -p "$RUNNER_TEMP/affected"
          npm run -s fleet -- shards --stack "$STACK" --batches "$JOBS" --json | tee "$RUNNER_TEMP/affected/$INDEX.json"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: affected-${{ strategy.job-index }}
          path: ${{ runner.temp }}/affected
          overwrite: true

  # The jobs of a matrix cannot each pass on an output, so this one joins their lists.
  spread:
    needs: affected
    if: ${{ !cancelled() && needs.affected.result != 'skipped' }}
    runs-on: ubuntu-latest
    timeout-minutes: 5
    outputs:
      result: ${{ steps.jobs.outputs.result }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          sparse-checkout: .github
      - uses: actions/download-artifact@v4
        with:
          pattern: affected-*
          merge-multiple: true
          path: ${{ runner.temp }}/affected
      - id: jobs
        uses: actions/github-script@v7
        env:
          STACKS: ${{ vars.FLEET_ENVIRONMENTS }}
          LISTS: ${{ runner.temp }}/affected
        with:
          script: |
            const { planJobs } = require("./.github/scripts/plan-jobs.cjs");
            return planJobs(JSON.parse(process.env.STACKS), process.env.LISTS);

  preview:
    name: preview (${{ matrix.stack }}, ${{ matrix.batch }})
    needs: spread
    if: ${{ !cancelled() && needs.spread.result != 'skipped' }}
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.spread.outputs.result).jobs }}
    runs-on: ${{ vars.FLEET_RUNNER || 'ubuntu-latest' }}
    environment: ${{ matrix.stack }}-preview
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
        with:
          kubeconfig: ${{ secrets.KUBECONFIG }}
      - name: Preview
        env:
          STACK: ${{ matrix.stack }}
          BATCH: ${{ matrix.batch }}
          WHOLE: ${{ matrix.whole }}
          ONLY: ${{ matrix.only }}
          PULUMI_BACKEND_URL: ${{ vars.PULUMI_BACKEND_URL }}
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
          PULUMI_CONFIG_PASSPHRASE: ${{ secrets.PULUMI_CONFIG_PASSPHRASE }}
        run: |
          mkdir -p "$RUNNER_TEMP/parts"
          flags=(--only "$ONLY")
          if [ "$WHOLE" = true ]; then flags=(); fi
          npm run -s fleet -- plan --stack "$STACK" --save "$RUNNER_TEMP/parts/$BATCH.json" "${flags[@]}"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: part-${{ matrix.index }}-${{ matrix.batch }}
          path: ${{ runner.temp }}/parts
          overwrite: true

  # It needs no secret, and fails if any stack of its environment is refused or has no plan.
  join:
    name: plan (${{ matrix.stack }})
    needs: [spread, preview]
    if: ${{ !cancelled() && needs.spread.result != 'skipped' }}
    strategy:
      fail-fast: false
      matrix:
        stack: ${{ fromJSON(vars.FLEET_ENVIRONMENTS) }}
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
      - uses: actions/download-artifact@v4
        with:
          pattern: part-${{ strategy.job-index }}-*
          merge-multiple: true
          path: ${{ runner.temp }}/parts
      - name: Join the previews
        env:
          STACK: ${{ matrix.stack }}
          INDEX: ${{ strategy.job-index }}
          STACKS: ${{ strategy.job-total }}
          ONLY: ${{ fromJSON(needs.spread.outputs.result).expected[strategy.job-index] }}
        run: |
          mkdir -p "$RUNNER_TEMP/plan"
          npm run -s fleet -- plan --stack "$STACK" --only "$ONLY" --merge "$RUNNER_TEMP"/parts/*.json \
            --save "$RUNNER_TEMP/plan/$INDEX.json" --markdown --max-bytes "$((62000 / STACKS))" |
            tee "$RUNNER_TEMP/plan/$INDEX.md"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: plan-${{ strategy.job-index }}
          path: ${{ runner.temp }}/plan
          overwrite: true

  # The check to require. A matrix reports under other names, and a job that is skipped counts as passed.
  plan:
    needs: [spread, preview, join]
    if: always()
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - name: Require every plan
        env:
          DUE: >-
            ${{ github.event.pull_request.head.repo.full_name == github.repository
            && github.actor != 'dependabot[bot]'
            && vars.FLEET_ENVIRONMENTS != '' }}
          RESULTS: ${{ join(needs.*.result, ' ') }}
        run: |
          if [ "$DUE" = false ]; then
            echo "::notice::No plan was made: this is from a fork or Dependabot, or FLEET_ENVIRONMENTS is not set. See the job diff."
          elif [ "$RESULTS" != "success success success" ]; then
            echo "::error::A plan was refused or not finished. The jobs before this one ended with: $RESULTS."
            exit 1
          fi

  comment:
    needs: join
    if: ${{ !cancelled() && needs.join.result != 'skipped' }}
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
