import { dump } from "js-yaml";
import type { Connection } from "./client";
import { toBase64 } from "./objects";

/** A kubeconfig whose one context is called `name`, for a connection with a client certificate. */
export function kubeconfigText(name: string, { server, ca, cert = "", key = "" }: Connection): string {
  const config = {
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name, cluster: { server, "certificate-authority-data": toBase64(ca) } }],
    users: [{ name, user: { "client-certificate-data": toBase64(cert), "client-key-data": toBase64(key) } }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    "current-context": name,
  };
  return dump(config, { lineWidth: -1 });
}
