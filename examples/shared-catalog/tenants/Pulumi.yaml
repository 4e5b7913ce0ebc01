name: example-tenants
description: Tenants that clone the golden images of another stack
runtime:
  name: nodejs
  options:
    typescript: false
main: ../../../dist/examples/shared-catalog/tenants/index.js
