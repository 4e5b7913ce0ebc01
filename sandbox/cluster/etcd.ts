import { join } from "node:path";
import { layout } from "../paths";
import type { Settings } from "../settings";
import { programPath } from "../tools";
import { Daemon, type DaemonSpec } from "./daemon";
import { freePort } from "./ports";

export interface EtcdSpec {
  /** Names its folder and its log. */
  readonly name: string;
  /** Where it serves clients. */
  readonly url: string;
  readonly ready: () => Promise<boolean>;
  readonly flags?: DaemonSpec["flags"];
}

/** Starts an etcd of one member. */
export async function startEtcd(settings: Settings, { name, url, ready, flags }: EtcdSpec): Promise<Daemon> {
  const { run, logs } = layout(settings.dir);
  const peers = `http://127.0.0.1:${await freePort()}`;
  return new Daemon({
    program: programPath(settings.tools, "etcd"),
    // Before 3.5, etcd starts on ARM only when told to.
    env: process.arch === "arm64" ? { ETCD_UNSUPPORTED_ARCH: "arm64" } : {},
    log: join(logs, `${name}.log`),
    ready,
    flags: {
      "data-dir": join(run, name),
      "listen-client-urls": url,
      "advertise-client-urls": url,
      "listen-peer-urls": peers,
      "initial-advertise-peer-urls": peers,
      "initial-cluster": `default=${peers}`,
      "unsafe-no-fsync": true,
      ...flags,
    },
  }).start();
}
