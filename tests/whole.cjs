/** Mocha's settings for the whole suite. The longest files start first, so that no core is idle at the end. */
const { readdirSync } = require("node:fs");
const { join } = require("node:path");

const longest = ["library", "shared", "recovery", "rollout", "shards", "verify", "fleet", "quickstart"];

const files = readdirSync(__dirname, { recursive: true }).filter((file) => file.endsWith(".test.ts"));
const first = [
  ...longest.map((name) => join("e2e", `${name}.test.ts`)),
  ...files.filter((file) => file.startsWith("e2e")),
];

module.exports = {
  ...require("../.mocharc.json"),
  spec: [...new Set([...first, ...files])].map((file) => join(__dirname, file)),
};
