// This exports nothing: Pulumi would serve an exported component itself, under other type tokens.
require("../dist/components/plugin/serve.js").serve(require("../package.json").version, process.argv.slice(2));
// Serving turns source maps on, so this comes after it.
require("../dist/stacks/lean.js");
