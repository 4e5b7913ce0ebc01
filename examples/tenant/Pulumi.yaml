name: example-tenant
description: A whole tenant and its golden image
runtime:
  name: nodejs
  options:
    typescript: false
main: ../../dist/examples/tenant/index.js
