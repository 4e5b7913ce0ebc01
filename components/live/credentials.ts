/** Finds the server and the credentials that the Kubernetes provider would use. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter } from "node:path";
import type { KubeConfig } from "@kubernetes/client-node" with { "resolution-mode": "import" };
import { ClusterError } from "./errors";

/** As the Kubernetes provider takes them. */
export interface Connection {
  /** A path, or the contents of a kubeconfig. By default `$KUBECONFIG` or `~/.kube/config`. */
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly cluster?: string;
}

export async function loadKubeConfig({ kubeconfig, context, cluster }: Connection): Promise<KubeConfig> {
  // The index would load the informers, WebSockets and tar as well.
  const { KubeConfig } = await import("@kubernetes/client-node/dist/config.js");
  const config = new KubeConfig();
  try {
    if (!kubeconfig) config.loadFromDefault();
    else if (/^\s*\{|\n/.test(kubeconfig)) config.loadFromString(kubeconfig);
    else {
      const files = kubeconfig.split(delimiter).map((file) => file.replace(/^~(?=\/)/, homedir()));
      for (const file of files.filter((candidate) => existsSync(candidate))) {
        const part = new KubeConfig();
        part.loadFromFile(file);
        config.mergeConfig(part, Boolean(config.getCurrentContext()));
      }
    }
  } catch {
    // The cause is dropped, because the parser's message would quote the credentials.
    throw new ClusterError("The kubeconfig cannot be read. Check it with `kubectl config view`.");
  }
  const name = context || config.getCurrentContext();
  const chosen = config.getContextObject(name);
  // With no kubeconfig at all, the client invents a context for localhost:8080.
  if (!chosen || name === "loaded-context") {
    throw new ClusterError(`The kubeconfig has no context ${JSON.stringify(context ?? "")}. Check the stack's config.`);
  }
  config.contexts = [{ ...chosen, cluster: cluster || chosen.cluster }];
  config.setCurrentContext(name);
  // A credential plugin would otherwise start once for each of the first requests. They will report its failure.
  await config.applyToHTTPSOptions({}).catch(() => undefined);
  return config;
}
