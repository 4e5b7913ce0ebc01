import { createPublicKey } from "node:crypto";
import { basename, dirname, join, posix } from "node:path";
import { generateKey, issue, type Identity } from "../certificates";
import { Client, type Connection } from "../kube/client";
import { layout } from "../paths";
import type { Settings } from "../settings";
import { programPath } from "../tools";
import { Daemon, type DaemonSpec } from "./daemon";
import { filesIn } from "./files";
import { freePort } from "./ports";

export interface ApiServerSpec {
  /** Names its folder and its log. */
  readonly name: string;
  /** Signs its serving certificate, and the client certificates that it accepts. */
  readonly ca: Identity;
  readonly serviceRange: string;
  /** The private key that signs ServiceAccounts' tokens. @default a new one */
  readonly accountKey?: string;
  /** More names and addresses for its serving certificate. */
  readonly hosts?: readonly string[];
  /** Says at least where etcd is. */
  readonly flags: DaemonSpec["flags"];
  /** Flags that name a file, each with the file's content. */
  readonly files?: Record<string, string>;
  /** The files of its container, by path. If they are given, a path in one of `flags` is one of that container. */
  readonly mounted?: Record<string, string>;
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

/** Writes a container's files under a folder, and points the flags there, so that no other file is read or written. */
function contained(root: string, mounted: Record<string, string>, flags: DaemonSpec["flags"]): DaemonSpec["flags"] {
  const inside = (path: string) => join(root, posix.resolve("/", path));
  for (const [path, content] of Object.entries(mounted)) filesIn(dirname(inside(path)))(basename(path), content);
  const isPath = (name: string) =>
    /(file|-path|-dir|(?<!runtime)-config|-manifest|-certificate|-key|-authority)$/.test(name);
  const moved = Object.entries(flags).map(
    ([name, value]) => [name, isPath(name) && value !== "-" ? inside(String(value)) : value] as const,
  );
  return Object.fromEntries(moved);
}

export async function startApiServer(settings: Settings, spec: ApiServerSpec): Promise<ApiServer> {
  const { run, logs } = layout(settings.dir);
  const folder = join(run, spec.name);
  const file = filesIn(folder);
  const hosts = ["127.0.0.1", "localhost", ...(spec.hosts ?? [])];
  const serving = await issue({ commonName: "kube-apiserver", hosts, usage: "server", issuer: spec.ca });
  const accountKey = spec.accountKey ?? generateKey();
  const accountPublicKey = createPublicKey(accountKey).export({ type: "spki", format: "pem" }).toString();
  const port = await freePort();
  const admin = new Client(await adminConnection(spec.ca, port));
  const daemon = new Daemon({
    program: programPath(settings.tools, "kube-apiserver"),
    log: join(logs, `${spec.name}.log`),
    ready: () => admin.healthy("/readyz"),
    flags: {
      "bind-address": "127.0.0.1",
      "advertise-address": "127.0.0.1",
      "secure-port": port,
      "endpoint-reconciler-type": "none",
      "tls-cert-file": file("tls.crt", serving.cert),
      "tls-private-key-file": file("tls.key", serving.key),
      "client-ca-file": file("ca.crt", spec.ca.cert),
      "authorization-mode": "RBAC",
      "allow-privileged": "true",
      "service-account-issuer": "https://kubernetes.default.svc.cluster.local",
      "service-account-key-file": file("service-account.pub", accountPublicKey),
      "service-account-signing-key-file": file("service-account.key", accountKey),
      "service-cluster-ip-range": spec.serviceRange,
      // Each of these leaves work for a controller that does not run here.
      "disable-admission-plugins": "ServiceAccount,StorageObjectInUseProtection,TaintNodesByCondition",
      "enable-priority-and-fairness": false,
      profiling: false,
      ...(spec.mounted ? contained(join(folder, "root"), spec.mounted, spec.flags) : spec.flags),
      ...Object.fromEntries(Object.entries(spec.files ?? {}).map(([flag, content]) => [flag, file(flag, content)])),
    },
  });
  return { daemon: await daemon.start(), port, folder, admin };
}
