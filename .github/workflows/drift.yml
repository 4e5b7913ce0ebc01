# Fails if the cluster is unwell or was edited by hand, or if the files have changes that are not applied.
name: Drift

on:
  schedule:
    - cron: "49 5 * * *"
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  drift:
    if: vars.FLEET_ENVIRONMENTS != '' && github.ref == 'refs/heads/main'
    strategy:
      fail-fast: false
      matrix:
        stack: ${{ fromJSON(vars.FLEET_ENVIRONMENTS) }}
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
      - name: Compare the files, the stacks and the cluster
        env:
          PULUMI_BACKEND_URL: ${{ vars.PULUMI_BACKEND_URL }}
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
          PULUMI_CONFIG_PASSPHRASE: ${{ secrets.PULUMI_CONFIG_PASSPHRASE }}
        run: |
          status=0
          npm run -s fleet -- status --stack "$STACK" || status=$?
          npm run -s fleet -- plan --stack "$STACK" --all --fail-on change --markdown >> "$GITHUB_STEP_SUMMARY" || status=$?
          exit "$status"
