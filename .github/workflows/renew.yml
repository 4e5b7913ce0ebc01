# Has each tenant's signer serve the certificate that cert-manager has renewed, before the old one expires 30 days later.
# It applies nothing else, so it works while a tenant is paused or a rollout has halted.
name: Renew

on:
  schedule:
    - cron: "19 3 * * *"
  workflow_dispatch:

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
  renew:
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
      - name: Serve renewed certificates
        env:
          PULUMI_BACKEND_URL: ${{ vars.PULUMI_BACKEND_URL }}
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
          PULUMI_CONFIG_PASSPHRASE: ${{ secrets.PULUMI_CONFIG_PASSPHRASE }}
        run: npm run -s fleet -- up --stack "$STACK" --yes --renewals
