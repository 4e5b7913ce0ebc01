import { createPublicKey } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { generateKey, issue, type Identity } from "../certificates";
import { Client, type Connection } from "../kube/client";
import { layout } from "../paths";
import type { Settings } from "../settings";
import { programPath } from "../tools";
import { Daemon, type DaemonSpec } from "./daemon";
import { freePort } from "./ports";

export interface ApiServerSpec {
  /** Names its folder, its log and its part of etcd. */
  readonly name: string;
  readonly etcd: string;
  /** Signs its serving certificate, and the client certificates that it accepts. */
  readonly ca: Identity;
  readonly serviceRange: string;
  readonly flags?: DaemonSpec["flags"];
}

export interface ApiServer {
  readonly daemon: Daemon;
  readonly port: number;
  readonly folder: string;
  readonly admin: Client;
}

export async function adminConnection(ca: Identity, port: number): Promise<Connection> {
  const admin = await issue({ commonName: "admin", organization: "system:masters", usage: "client", issuer: ca });
  return { server: `https://127.0.0.1:${port}`, ca: ca.cert, ...admin };
}

export async function startApiServer(settings: Settings, spec: ApiServerSpec): Promise<ApiServer> {
  const { run, logs } = layout(settings.dir);
  const folder = join(run, spec.name);
  mkdirSync(folder, { recursive: true });
  const file = (name: string, content: string) => {
    writeFileSync(join(folder, name), content, { mode: 0o600 });
    return join(folder, name);
  };
  const hosts = ["127.0.0.1", "localhost"];
  const serving = await issue({ commonName: "kube-apiserver", hosts, usage: "server", issuer: spec.ca });
  const accountKey = generateKey();
  const accountPublicKey = createPublicKey(accountKey).export({ type: "spki", format: "pem" }).toString();
  const port = await freePort();
  const admin = new Client(await adminConnection(spec.ca, port));
  const daemon = new Daemon({
    program: programPath(settings.tools, "kube-apiserver"),
    log: join(logs, `${spec.name}.log`),
    ready: () => admin.healthy("/readyz"),
    flags: {
      "etcd-servers": spec.etcd,
      "etcd-prefix": `/${spec.name}`,
      "bind-address": "127.0.0.1",
      "advertise-address": "127.0.0.1",
      "secure-port": port,
      "endpoint-reconciler-type": "none",
      "tls-cert-file": file("tls.crt", serving.cert),
      "tls-private-key-file": file("tls.key", serving.key),
      "client-ca-file": file("ca.crt", spec.ca.cert),
      "authorization-mode": "RBAC",
      "allow-privileged": "true",
      "service-account-issuer": "https://kubernetes.default.svc",
      "service-account-key-file": file("service-account.pub", accountPublicKey),
      "service-account-signing-key-file": file("service-account.key", accountKey),
      "service-cluster-ip-range": spec.serviceRange,
      // Each of these leaves work for a controller that does not run here.
      "disable-admission-plugins": "ServiceAccount,StorageObjectInUseProtection,TaintNodesByCondition",
      "enable-priority-and-fairness": false,
      profiling: false,
      ...spec.flags,
    },
  });
  return { daemon: await daemon.start(), port, folder, admin };
}
