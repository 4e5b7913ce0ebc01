name: talos-fleet
description: Tenant Kubernetes clusters with Kamaji control planes and Talos workers
runtime:
  name: nodejs
  options:
    typescript: false
main: stacks/index.js
stackConfigDir: stacks
