name: example-extra-pool
description: A pool for a cluster that something else owns
runtime:
  name: nodejs
  options:
    typescript: false
main: ../../dist/examples/extra-pool/index.js
