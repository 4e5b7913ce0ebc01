name: example-tenants
description: Tenants that clone the golden images of another stack
runtime:
  name: nodejs
  options:
    typescript: false
main: ../../../dist/examples/shared-catalog/tenants/index.js
config:
  # A run that was killed may have created objects which state does not hold.
  kubernetes:upsertExistingObjects:
    value: true
