name: example-inside-tenant
description: A tenant, and objects inside it, from one program
runtime:
  name: nodejs
  options:
    typescript: false
main: ../../dist/examples/inside-tenant/index.js
