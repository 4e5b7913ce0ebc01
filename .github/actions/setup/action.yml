name: Set up talos-fleet
description: Installs the project and Pulumi, and writes the kubeconfig
inputs:
  kubeconfig:
    description: The text of a kubeconfig. Without it, the runner's own is used
    default: ""
runs:
  using: composite
  steps:
    - uses: actions/setup-node@v4
      with:
        node-version: 22
        cache: npm
    - run: npm ci
      shell: bash
    # With no command, it only installs the CLI.
    - uses: pulumi/actions@v6
      with:
        # The version that talos-fleet is tested and measured with.
        pulumi-version: 3.248.0
    - if: inputs.kubeconfig != ''
      shell: bash
      env:
        TEXT: ${{ inputs.kubeconfig }}
      run: |
        umask 077
        printf '%s\n' "$TEXT" > "$RUNNER_TEMP/kubeconfig"
        echo "KUBECONFIG=$RUNNER_TEMP/kubeconfig" >> "$GITHUB_ENV"
