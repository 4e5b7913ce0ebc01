name: example-catalog
description: Golden images for the tenants of other stacks
runtime:
  name: nodejs
  options:
    typescript: false
main: ../../../dist/examples/shared-catalog/catalog/index.js
