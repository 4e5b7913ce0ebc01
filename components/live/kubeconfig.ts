/** A tenant's kubeconfig, from the text that Kamaji keeps in a Secret. No message here quotes any of it. */
import { load } from "js-yaml";
import * as z from "zod";
import { show } from "../base/checks/problems";
import type { ClusterRef } from "../base/kubernetes/manifest";
import { ports, serviceNames, tenantId } from "../base/kubernetes/names";

/** A kubeconfig with one cluster, one user and one context, each named `namespace/name`. */
export interface TenantKubeconfig {
  readonly apiVersion: "v1";
  readonly kind: "Config";
  readonly clusters: readonly {
    readonly name: string;
    readonly cluster: {
      readonly server: string;
      readonly "certificate-authority-data": string;
      readonly "tls-server-name"?: string;
    };
  }[];
  readonly users: readonly {
    readonly name: string;
    readonly user: { readonly "client-certificate-data": string; readonly "client-key-data": string };
  }[];
  readonly contexts: readonly {
    readonly name: string;
    readonly context: { readonly cluster: string; readonly user: string };
  }[];
  readonly "current-context": string;
}

/** The key of the Secret whose kubeconfig dials the tenant's Service, or else its public address. */
export const adminKey = (inCluster = false): string => (inCluster ? "admin.svc" : "admin.conf");

export const serverProblem = (server: string): string | undefined =>
  /^https:\/\/[^@?#\s]+$/.test(server) && URL.canParse(server)
    ? undefined
    : `${show(server)} is not an API server's URL. Write it like https://localhost:6443.`;

const text = z.string().min(1);

const first = <Entry extends z.ZodType>(entry: Entry) => z.tuple([entry], z.unknown());

/** The fields of Kamaji's kubeconfig that are passed on. Parsing drops every other. */
const sourceSchema = z.object({
  clusters: first(
    z.object({ cluster: z.object({ server: z.string().optional(), "certificate-authority-data": text }) }),
  ),
  users: first(z.object({ user: z.object({ "client-certificate-data": text, "client-key-data": text }) })),
});

function parse(yaml: string) {
  try {
    return sourceSchema.parse(load(yaml));
  } catch {
    // The cause is dropped, because the YAML parser's message would quote the client key.
    return undefined;
  }
}

/**
 * Takes only the address and the certificates. Whoever may edit the Secret could otherwise name a program for kubectl
 * to run. Kamaji calls every tenant's user the same, so each entry is renamed, and the files can be merged.
 * @param host The API's public name, which Kamaji knows only if its own Ingress serves it.
 */
export function rebuild(
  yaml: string,
  tenant: ClusterRef,
  server?: string,
  host?: string,
): TenantKubeconfig | undefined {
  const source = parse(yaml);
  const address = server ?? (host && `https://${host}:${ports.public}`) ?? source?.clusters[0].cluster.server;
  if (!source || !address) return undefined;
  const { user } = source.users[0];
  const cluster = {
    server: address,
    "certificate-authority-data": source.clusters[0].cluster["certificate-authority-data"],
  };
  const name = tenantId(tenant);
  // Kamaji's certificate covers loopback and the Service's names, and no other address that leads there.
  const isCovered = !server || ["localhost", "127.0.0.1"].includes(new URL(server).hostname);
  return {
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name, cluster: isCovered ? cluster : { ...cluster, "tls-server-name": serviceNames(tenant)[0] } }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    "current-context": name,
  };
}
