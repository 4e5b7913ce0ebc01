require("../../../dist/policy/serve.js").servePack("invariants");
