require("../../../dist/components/runtime/lean-sdk.js").deferSerialiser();
require("../../../dist/policy/serve.js").servePack("production");
