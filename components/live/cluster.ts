/** The one module that talks to the management cluster without going through Pulumi's provider. */
import * as http from "node:http";
import * as https from "node:https";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { type Data, dig, digList, digText } from "../base/values/data";
import type { Kind, Labels, Manifest, Metadata } from "../base/kubernetes/manifest";
import { type Connection, loadCredentials } from "./credentials";
import { ClusterError } from "./errors";
import type { Credentials } from "./plain-kubeconfig";

export interface LiveObject extends Manifest {
  readonly metadata: Metadata & {
    readonly uid: string;
    readonly resourceVersion: string;
    readonly generation?: number;
    readonly creationTimestamp: string;
    readonly deletionTimestamp?: string;
    readonly finalizers?: string[];
    readonly ownerReferences?: { readonly kind: string; readonly name: string }[];
    readonly managedFields?: ManagedFields[];
  };
}

/** The fields that one writer last set. */
export interface ManagedFields {
  readonly manager?: string;
  readonly operation?: "Apply" | "Update";
  readonly subresource?: string;
  readonly time?: string;
  readonly fieldsV1?: Data;
}

export interface ListOptions {
  readonly namespace?: string;
  readonly labelSelector?: string;
  /** Leaves everything but `metadata` in the cluster, which keeps secrets there and the answer small. */
  readonly metadataOnly?: boolean;
}

/** Where an object is. Cluster-wide kinds have no namespace. */
export interface Address {
  readonly name: string;
  readonly namespace?: string;
}

const timeoutMs = 20_000;
const attempts = 3;
const pageSize = 500;
const json = "application/json";

/** The field manager of what this client writes. Pulumi applies as `talos-fleet`. */
export const clientName = "talos-fleet-client";

export const pluralOf = ({ kind }: Kind): string => `${kind.toLowerCase().replace(/s$/, "se").replace(/y$/, "ie")}s`;

function pathOf(kind: Kind, namespace?: string, name?: string): string {
  const { apiVersion } = kind;
  const steps = [...(namespace ? ["namespaces", namespace] : []), pluralOf(kind), ...(name ? [name] : [])];
  return `/${apiVersion.includes("/") ? "apis" : "api"}/${apiVersion}/${steps.map(encodeURIComponent).join("/")}`;
}

export class LiveCluster {
  private config?: Promise<Credentials>;
  private readonly agent = new https.Agent({ keepAlive: true, maxSockets: 16 });

  /** Nothing is loaded or dialled until the first request. */
  constructor(private readonly connection: () => Connection | Promise<Connection>) {}

  /** Undefined if there is no such object, or no such kind. */
  async get(kind: Kind, { namespace, name }: Address): Promise<LiveObject | undefined> {
    return (await this.request("GET", pathOf(kind, namespace, name))) as LiveObject | undefined;
  }

  /** Without a namespace, from all. Empty if there is no such kind. */
  async list(kind: Kind, namespace?: string, labels: Labels = {}): Promise<LiveObject[]> {
    const labelSelector = Object.entries(labels)
      .map((label) => label.join("="))
      .join(",");
    return (await this.listIfServed(kind, { namespace, labelSelector })) ?? [];
  }

  /** Undefined if there is no such kind. */
  async listIfServed(kind: Kind, options: ListOptions = {}): Promise<LiveObject[] | undefined> {
    const { namespace, labelSelector = "", metadataOnly } = options;
    const accept = metadataOnly ? `${json};as=PartialObjectMetadataList;g=meta.k8s.io;v=v1` : json;
    const { apiVersion, kind: name } = kind;
    const items: LiveObject[] = [];
    let next = "";
    do {
      const query = new URLSearchParams({ labelSelector, limit: String(pageSize), continue: next }).toString();
      const page = await this.request("GET", `${pathOf(kind, namespace)}?${query}`, undefined, accept);
      if (page === undefined && !next) return undefined;
      if (dig(page, "items") === undefined) throw new ClusterError(`The list of ${pluralOf(kind)} is incomplete.`);
      for (const item of digList(page, "items")) items.push({ ...(item as LiveObject), apiVersion, kind: name });
      next = digText(page, "metadata", "continue") ?? "";
    } while (next);
    return items;
  }

  /** A merge patch. An object that is gone is left so. */
  async patch(kind: Kind, { namespace, name }: Address, patch: Data, subresource?: string): Promise<void> {
    await this.request("PATCH", `${pathOf(kind, namespace, name)}${subresource ? `/${subresource}` : ""}`, patch);
  }

  /** Starts the deletion, and does not wait for finalizers. */
  async delete(kind: Kind, { namespace, name }: Address): Promise<void> {
    await this.request("DELETE", pathOf(kind, namespace, name), { propagationPolicy: "Background" });
  }

  /** Starts the deletion, unless the object has changed since it was read. True if it is going or gone. */
  async deleteIfUnchanged(object: LiveObject): Promise<boolean> {
    const { namespace, name, uid, resourceVersion } = object.metadata;
    const options = { propagationPolicy: "Background", preconditions: { uid, resourceVersion } };
    try {
      await this.request("DELETE", pathOf(object, namespace, name), options);
      return true;
    } catch (error) {
      if (error instanceof ClusterError && error.status === 409) return false;
      throw error;
    }
  }

  /** The parsed answer, or undefined for 404. */
  async request(
    method: "GET" | "POST" | "PATCH" | "DELETE",
    path: string,
    body?: Data,
    accept = json,
  ): Promise<unknown> {
    const config = await (this.config ??= Promise.resolve(this.connection()).then(loadCredentials));
    for (let attempt = 1; ; attempt++) {
      const answer = await this.send(config, method, path, accept, body).catch((error: Error) => error);
      const passing = answer instanceof Error || answer.status === 429 || answer.status >= 500;
      if (passing && attempt < attempts) await sleep(300 * attempt);
      else if (answer instanceof Error)
        throw new ClusterError(`The management cluster did not answer: ${answer.message}.`);
      else if (answer.status === 404) return undefined;
      else if (answer.status < 300 && answer.body !== undefined) return answer.body;
      else {
        const why = digText(answer.body, "message") ?? `status ${answer.status}, and no answer in JSON`;
        throw new ClusterError(
          `The management cluster refused ${method} ${path.split("?")[0]}: ${why}.`,
          answer.status,
        );
      }
    }
  }

  private async send(config: Credentials, method: string, path: string, accept: string, body?: Data) {
    const { server, proxyUrl } = config.getCurrentCluster() ?? { server: "" };
    const url = new URL(server.replace(/\/$/, "") + path);
    const payload = body ? JSON.stringify(body) : "";
    const type = method === "PATCH" ? "application/merge-patch+json" : json;
    const headers = {
      Accept: accept,
      "User-Agent": clientName,
      "Content-Type": type,
      "Content-Length": Buffer.byteLength(payload),
    };
    const options: https.RequestOptions = { method, headers, signal: AbortSignal.timeout(timeoutMs) };
    await config.applyToHTTPSOptions(options);
    const secure = url.protocol === "https:";
    // The client makes a new agent, and so a new TLS session, for every request.
    if (secure && !proxyUrl) options.agent = this.agent;
    const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
      (secure ? https : http).request(url, options, resolve).on("error", reject).end(payload);
    });
    const raw = await text(response);
    const isJson = response.headers["content-type"]?.includes("json");
    return { status: response.statusCode!, body: isJson ? (JSON.parse(raw) as unknown) : undefined };
  }
}

/** One key of a live Secret, decoded. */
export function secretValue(secret: LiveObject | undefined, key: string): string | undefined {
  const encoded = dig(secret, "data", key);
  return typeof encoded === "string" ? Buffer.from(encoded, "base64").toString() : undefined;
}

/** Calls `look` until it returns something, and returns undefined once the time is up. */
export async function poll<T>(seconds: number, look: () => Promise<T | undefined>): Promise<T | undefined> {
  const start = Date.now();
  for (;;) {
    const found = await look();
    const elapsed = Date.now() - start;
    if (found !== undefined || elapsed >= seconds * 1000) return found;
    await sleep(Math.min(5000, 250 + elapsed / 10));
  }
}
