/**
 * Reads a kubeconfig that holds its credentials itself. Loading the Kubernetes client takes most of a second in every
 * run, so it is left for the other kinds: plugins, proxies, several files, and whatever is wrong.
 */
import { readFileSync } from "node:fs";
import type { RequestOptions } from "node:https";
import { homedir } from "node:os";
import { join } from "node:path";
import { load } from "js-yaml";
import * as z from "zod";
import { dig, digList, digText } from "../base/values/data";

/** The part of the client's `KubeConfig` that a request needs. */
export interface Credentials {
  getCurrentCluster(): { readonly server: string; readonly proxyUrl?: string } | null;
  applyToHTTPSOptions(options: RequestOptions): Promise<void>;
}

const pem = z.string().transform((text) => Buffer.from(text, "base64"));

const plainSchema = z.object({
  cluster: z.strictObject({ server: z.string().startsWith("https://"), "certificate-authority-data": pem }),
  user: z.union([
    z.strictObject({ "client-certificate-data": pem, "client-key-data": pem }),
    z.strictObject({ token: z.string() }),
  ]),
});

function parse(given: string | undefined): unknown {
  const source = given || process.env.KUBECONFIG || join(homedir(), ".kube", "config");
  try {
    return load(/^\s*\{|\n/.test(source) ? source : readFileSync(source, "utf8"));
  } catch {
    return undefined;
  }
}

/** Undefined unless the context's cluster and user have no field but those above. */
export function plainCredentials(kubeconfig?: string, context?: string, cluster?: string): Credentials | undefined {
  const config = parse(kubeconfig);
  const entry = (kind: string, name: string | undefined) =>
    dig(
      digList(config, `${kind}s`).find((item) => name && digText(item, "name") === name),
      kind,
    );
  const chosen = entry("context", context || digText(config, "current-context"));
  const plain = plainSchema.safeParse({
    cluster: entry("cluster", cluster || digText(chosen, "cluster")),
    user: entry("user", digText(chosen, "user")),
  }).data;
  if (!plain) return undefined;

  const { user } = plain;
  return {
    getCurrentCluster: () => ({ server: plain.cluster.server }),
    applyToHTTPSOptions(options) {
      options.ca = plain.cluster["certificate-authority-data"];
      if ("token" in user) Object.assign(options.headers!, { Authorization: `Bearer ${user.token}` });
      else Object.assign(options, { cert: user["client-certificate-data"], key: user["client-key-data"] });
      return Promise.resolve();
    },
  };
}
