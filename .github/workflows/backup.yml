# Backs up every tenant, encrypted for the age public keys in the variable FLEET_BACKUP_RECIPIENTS.
# To keep the archives somewhere else, or for longer, replace the last step.
name: Backup

on:
  schedule:
    - cron: "29 1 * * *"
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  backup:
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
      - name: Back up
        env:
          RECIPIENTS: ${{ vars.FLEET_BACKUP_RECIPIENTS }}
          PULUMI_BACKEND_URL: ${{ vars.PULUMI_BACKEND_URL }}
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
          PULUMI_CONFIG_PASSPHRASE: ${{ secrets.PULUMI_CONFIG_PASSPHRASE }}
        run: |
          read -ra keys <<< "${RECIPIENTS//[,$'\r\n']/ }"
          if [ "${#keys[@]}" = 0 ]; then
            echo "::error::Nothing is backed up. Set the variable FLEET_BACKUP_RECIPIENTS to an age public key."
            exit 1
          fi
          npm run -s fleet -- backup --stack "$STACK" --all --to "$RUNNER_TEMP/backups" "${keys[@]/#/--recipient=}"
      # A tenant that fails does not cost the others their archives.
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: backup-${{ matrix.stack }}
          path: ${{ runner.temp }}/backups
          retention-days: 30
          compression-level: 0
