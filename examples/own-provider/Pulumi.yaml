name: example-own-provider
description: A tenant with the caller's provider, transform and Outputs
runtime:
  name: nodejs
  options:
    typescript: false
main: ../../dist/examples/own-provider/index.js
