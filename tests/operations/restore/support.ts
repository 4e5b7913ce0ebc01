import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Identity } from "../../../operations/backup/age";

export const description = {
  tenant: { name: "acme", namespace: "tenant-acme" },
  running: {
    version: "v1.35.6",
    network: { pods: "10.243.0.0/16", services: "10.95.0.0/16" },
    tokens: { bootstrapGeneration: 1, talosGeneration: 1 },
  },
  fleet: { entry: { name: "acme", namespace: "tenant-acme" }, platform: { dataStore: "tenant-root" } },
  resolved: {},
  saved: {},
  objects: [],
};

export const header = {
  format: "talos-fleet-backup",
  version: 1,
  takenAt: "2026-01-02T03:04:05.000Z",
  source: { dataStore: "tenant-root", schema: "acme", clusterId: "1", revision: 9 },
  ...description,
};

/** Writes an identity file as `age-keygen` does. */
export async function newIdentity(file) {
  const key = await (await import("age-encryption")).generateIdentity();
  writeFileSync(file, `# created: 2026-01-02T03:04:05Z\n${key}\n`, { mode: 0o600 });
  const identity = await Identity.read(file);
  return { file, key, identity, recipient: identity.recipients[0] };
}

/** Gives each test of the calling suite an empty folder, and returns a function that names a path in it. */
export function useFolder() {
  let dir;
  beforeEach(() => void (dir = mkdtempSync(join(tmpdir(), "talos-fleet-"))));
  afterEach(() => rmSync(dir, { recursive: true, force: true }));
  return (...names) => join(dir, ...names);
}

export async function all(items) {
  const list = [];
  for await (const item of items) list.push(item);
  return list;
}
