/**
 * Preloaded into every Node program that the tests start. Those of an engine run live for seconds, and spend much of
 * that time compiling code that they hardly use. Nothing here changes what a program does.
 */
const Module = require("node:module");
const { join } = require("node:path");
const { pathToFileURL } = require("node:url");
const { setFlagsFromString } = require("node:v8");
const { isMainThread } = require("node:worker_threads");

const shortLived = /@pulumi\/pulumi\/cmd\/|dist\/sandbox\/stand-ins\/|dist\/cli\/main\.js$/;
if (shortLived.test(process.argv[1] ?? "")) setFlagsFromString("--no-opt");

const readsKubeconfig = /@pulumi\/pulumi\/cmd\/run(-plugin)?(\/|$)|dist\/cli\/main\.js$/;
if (isMainThread && readsKubeconfig.test(process.argv[1] ?? ""))
  Module.register("./quick-imports.mjs", pathToFileURL(__filename));

// Pulumi's SDK loads TypeScript and much of npm in order to serialise functions. The checkout's copy now does so on first use.
const serialiser = join(__dirname, "../../../node_modules/@pulumi/pulumi/runtime/closure/");
const deferred = new Set(["../../typescript-shim", "@npmcli/arborist"]);
const load = Module.prototype.require;
Module.prototype.require = function (id) {
  if (!deferred.has(id) || !this.filename?.startsWith(serialiser)) return load.call(this, id);
  return new Proxy({}, { get: (_, key) => key === "__esModule" || load.call(this, id)[key] });
};
