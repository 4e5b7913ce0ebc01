/** A Pulumi project with no fleet files, a cluster that has only Leases, and a `pulumi` that notes its calls and signals. */
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { Leases, serve } from "./api-server";

/** Each run changes one resource to the content of the file `value`. While `hold` exists, an update waits for signals. */
const program = `#!${process.execPath}
const fs = require("node:fs");
const [command] = process.argv.slice(2);
const note = (line) => fs.appendFileSync("calls", line + "\\n");
const emit = (event) => console.log(JSON.stringify(event));
note(command);
console.error("A line that no operation may pass on.");
const type = "kubernetes:core/v1:ConfigMap";
const data = { value: fs.readFileSync("value", "utf8") };
const inputs = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "notes", namespace: "default" }, data };
const metadata = { op: "create", urn: "urn:pulumi:dev::p::" + type + "::notes", type, new: { inputs } };
emit({ resourcePreEvent: { metadata } });
if (command === "up" && fs.existsSync("hold")) {
  let left = Number(fs.readFileSync("hold", "utf8"));
  const alive = setTimeout(() => {}, 240000);
  process.exitCode = 255;
  process.on("SIGINT", () => {
    note("SIGINT");
    emit({ diagnosticEvent: { severity: "info", message: "stopping" } });
    if (--left === 0) clearTimeout(alive);
  });
  emit({ diagnosticEvent: { severity: "info", message: "holding" } });
} else emit({ resOutputsEvent: { metadata } });
`;

export async function scratchProject() {
  const leases = new Leases();
  const server = await serve(leases);
  const cwd = mkdtempSync(join(tmpdir(), "talos-fleet-project-"));
  const write = (file, text) => writeFileSync(join(cwd, file), text, { mode: 0o755 });
  mkdirSync(join(cwd, "bin"));
  write("bin/pulumi", program);
  write("Pulumi.yaml", "name: p\nruntime: nodejs\n");
  write("kubeconfig", server.kubeconfig);
  for (const stack of ["dev", "production"])
    write(`Pulumi.${stack}.yaml`, "config: { context: local, kubeconfig: kubeconfig }\n");
  write("value", "1");
  return {
    cwd,
    write,
    leases,
    PATH: `${join(cwd, "bin")}${delimiter}${process.env.PATH}`,
    calls: () => (existsSync(join(cwd, "calls")) ? readFileSync(join(cwd, "calls"), "utf8").trim().split("\n") : []),
    remove() {
      server.close();
      rmSync(cwd, { recursive: true, force: true });
    },
  };
}
