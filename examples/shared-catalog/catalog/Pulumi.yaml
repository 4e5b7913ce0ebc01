name: example-catalog
description: Golden images for the tenants of other stacks
runtime:
  name: nodejs
  options:
    typescript: false
main: ../../../dist/examples/shared-catalog/catalog/index.js
config:
  # A run that was killed may have created objects which state does not hold.
  kubernetes:upsertExistingObjects:
    value: true
