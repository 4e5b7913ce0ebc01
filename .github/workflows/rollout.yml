# Carries on with the changes that Apply has left to a rollout: it starts the wave that is due, or looks at the one that
# is under way. A halt fails the run, and cancels the environments that follow.
name: Rollout

on:
  schedule:
    - cron: "7,37 * * * *"
  workflow_dispatch:
    inputs:
      stack:
        description: The stack to go on with
        required: true
      retry:
        description: Lift a halt whose cause has been mended in the cluster
        type: boolean
      ignore-windows:
        description: Start the next wave outside its tenants' maintenance windows
        type: boolean

permissions:
  contents: read

# It takes its turn with the applies, since one command at a time may write to an environment.
concurrency:
  group: apply
  cancel-in-progress: false
  queue: max

defaults:
  run:
    shell: bash

jobs:
  rollout:
    if: vars.FLEET_ENVIRONMENTS != '' && github.ref == 'refs/heads/main'
    strategy:
      max-parallel: 1
      matrix:
        stack: ${{ fromJSON(inputs.stack && format('[{0}]', toJSON(inputs.stack)) || vars.FLEET_ENVIRONMENTS) }}
    runs-on: ${{ vars.FLEET_RUNNER || 'ubuntu-latest' }}
    environment: ${{ matrix.stack }}
    env:
      STACK: ${{ matrix.stack }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
        with:
          kubeconfig: ${{ secrets.KUBECONFIG }}
      - name: Roll out
        env:
          ON_HALT: ${{ vars.FLEET_ON_HALT }}
          RETRY: ${{ inputs.retry }}
          IGNORE_WINDOWS: ${{ inputs.ignore-windows }}
          PULUMI_BACKEND_URL: ${{ vars.PULUMI_BACKEND_URL }}
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
          PULUMI_CONFIG_PASSPHRASE: ${{ secrets.PULUMI_CONFIG_PASSPHRASE }}
        run: |
          flags=(--on-halt "${ON_HALT:-stop}")
          if [ "$RETRY" = true ]; then flags+=(--retry); fi
          if [ "$IGNORE_WINDOWS" = true ]; then flags+=(--ignore-windows); fi
          npm run -s fleet -- rollout --stack "$STACK" --yes --once --deferred "${flags[@]}"
