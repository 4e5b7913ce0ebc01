/** Runs a real kubelet, which may write only to a temporary folder. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { filesIn } from "../cluster/files";
import type { Connection } from "../kube/client";
import { toBase64 } from "../kube/objects";
import { ensureKubelet } from "../tools/kubelet";
import { confined } from "./confinement";
import { startRuntime } from "./runtime";

export interface KubeletSpec {
  /** Fields of its KubeletConfiguration, as in Talos's `machine.kubelet.extraConfig`. */
  readonly config: object;
  readonly nodeName: string;
  readonly nodeLabels?: Readonly<Record<string, string>>;
  /** With a token. */
  readonly api: Connection;
}

export interface Kubelet {
  /** Its log so far. */
  output(): string;
  hasEnded(): boolean;
}

/** The fields that Talos sets whatever the machine config says, with values that leave the host alone. */
const fixedFields = (folder: string, endpoint: string) => ({
  apiVersion: "kubelet.config.k8s.io/v1beta1",
  kind: "KubeletConfiguration",
  containerRuntimeEndpoint: endpoint,
  protectKernelDefaults: true,
  resolvConf: "",
  podLogsDir: join(folder, "logs"),
});

const flagsFor = (folder: string) => ({
  "root-dir": join(folder, "root"),
  "cert-dir": join(folder, "pki"),
  "volume-plugin-dir": join(folder, "plugins"),
  "node-ip": "127.0.0.1",
  "enable-server": false,
  "healthz-port": 0,
  "read-only-port": 0,
  "cgroups-per-qos": false,
  "enforce-node-allocatable": "",
  "make-iptables-util-chains": false,
  "fail-swap-on": false,
  "feature-gates": "KubeletInUserNamespace=true",
});

function kubeconfigOf({ server, ca, token }: Connection): string {
  return JSON.stringify({
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name: "it", cluster: { server, "certificate-authority-data": toBase64(ca) } }],
    users: [{ name: "it", user: { token } }],
    contexts: [{ name: "it", context: { cluster: "it", user: "it" } }],
    "current-context": "it",
  });
}

/** Runs a kubelet for as long as `use` takes. Its Node registers, but is never ready. */
export async function withKubelet<T>(spec: KubeletSpec, use: (kubelet: Kubelet) => Promise<T>): Promise<T> {
  const program = await ensureKubelet();
  const folder = mkdtempSync(join(tmpdir(), "kubelet-"));
  const file = filesIn(folder);
  const endpoint = `unix://${join(folder, "runtime.sock")}`;
  const runtime = await startRuntime(endpoint);
  const labels = Object.entries(spec.nodeLabels ?? {}).map((label) => label.join("="));
  const flags = {
    ...flagsFor(folder),
    config: file("config.json", JSON.stringify({ ...spec.config, ...fixedFields(folder, endpoint) })),
    kubeconfig: file("kubeconfig", kubeconfigOf(spec.api)),
    "hostname-override": spec.nodeName,
    "node-labels": labels.join(","),
  };
  const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
  const child = spawn("unshare", confined(program, ...args), { env: { PATH: process.env.PATH } });
  let [output, ended] = ["", false];
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text: Buffer) => (output += text.toString()));
  const closed = once(child, "close").then(() => (ended = true));
  try {
    return await use({ output: () => output, hasEnded: () => ended });
  } finally {
    child.kill("SIGKILL");
    await closed;
    runtime.forceShutdown();
    rmSync(folder, { recursive: true });
  }
}
