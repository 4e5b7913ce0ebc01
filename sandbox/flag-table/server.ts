import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { issue } from "../certificates";
import { type ApiServer, type ApiServerSpec, startApiServer } from "../cluster/api-server";
import { startEtcd } from "../cluster/etcd";
import { freePort } from "../cluster/ports";
import { layout } from "../paths";
import type { Settings } from "../settings";

/** Runs one API server on an etcd of its own, with nothing else of a sandbox, for as long as `use` takes. */
export async function withApiServer<T>(
  programs: Settings["tools"]["programs"],
  { flags, files }: Partial<Pick<ApiServerSpec, "flags" | "files">>,
  use: (server: ApiServer) => Promise<T>,
): Promise<T> {
  const dir = mkdtempSync(join(tmpdir(), "api-server-"));
  const settings: Settings = {
    dir,
    profile: "generic",
    tenantApis: 0,
    tethered: true,
    passphrase: "",
    tools: { programs },
  };
  mkdirSync(layout(dir).logs, { recursive: true });
  const url = `http://127.0.0.1:${await freePort()}`;
  // The API server waits for it.
  const store = await startEtcd(settings, { name: "etcd", url, ready: () => Promise.resolve(true) });
  let server: ApiServer | undefined;
  try {
    const ca = await issue({ commonName: "ca", isCA: true });
    const spec = { name: "api", ca, serviceRange: "10.96.0.0/16", flags: { ...flags, "etcd-servers": url }, files };
    return await use((server = await startApiServer(settings, spec)));
  } finally {
    server?.admin.close();
    await server?.daemon.stop();
    await store.stop();
    rmSync(dir, { recursive: true });
  }
}
