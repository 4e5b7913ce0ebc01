module.exports = require("pulumi-talos-fleet/program");
