/** The programs that will read what we generate. Each call may fail. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "./run";

/** A dry run on the API server, which prints one line for each object that it admits. */
export const admitStrictly = (lab, items) =>
  lab.kubectl(
    ["create", "--dry-run=server", "--validate=strict", "-f", "-"],
    // For a List, kubectl would first download every schema and validate by itself.
    items.map((item) => JSON.stringify(item)).join("\n"),
  );

export function validateMachineConfig(lab, text) {
  const file = join(lab.dir, "worker.yaml");
  writeFileSync(file, text);
  return run("talosctl", ["validate", "--mode", "cloud", "--strict", "--config", file], { env: lab.sandbox.env });
}
