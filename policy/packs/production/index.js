require("../../../dist/policy/serve.js").servePack("production");
