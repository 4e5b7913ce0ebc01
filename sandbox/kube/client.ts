import type { IncomingMessage } from "node:http";
import { Agent, request } from "node:https";
import { text } from "node:stream/consumers";
import type { KubeObject } from "./objects";

/** How to reach an API server. Certificates and keys are PEM. */
export interface Connection {
  readonly server: string;
  readonly ca: string;
  readonly cert?: string;
  readonly key?: string;
  readonly token?: string;
}

export class ApiError extends Error {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }
}

/** A handler for `catch` that lets the given HTTP statuses pass. */
export const ignoring =
  (...codes: number[]) =>
  (error: unknown): undefined => {
    if (error instanceof ApiError && codes.includes(error.code)) return undefined;
    throw error;
  };

/** English plurals are enough for every kind that the sandbox knows. */
export const pluralOf = (kind: string): string => `${kind.toLowerCase().replace(/s$/, "se").replace(/y$/, "ie")}s`;

export function collectionPath(apiVersion: string, kind: string, namespace?: string): string {
  const scope = namespace ? `/namespaces/${namespace}` : "";
  return `/${apiVersion.includes("/") ? "apis" : "api"}/${apiVersion}${scope}/${pluralOf(kind)}`;
}

const collectionOf = ({ apiVersion, kind, metadata }: KubeObject) =>
  collectionPath(apiVersion, kind, metadata.namespace);
const pathOf = (object: KubeObject) => `${collectionOf(object)}/${object.metadata.name}`;

/** Plain JSON calls for any kind. The library's generic client has no subresources, and rewrites built-in kinds. */
export class Client {
  private readonly agent: Agent;

  constructor(readonly connection: Connection) {
    const { ca, cert, key } = connection;
    this.agent = new Agent({ ca, cert, key, keepAlive: true, maxSockets: 8 });
  }

  async call<T>(method: string, path: string, body?: unknown): Promise<T> {
    const { server, token } = this.connection;
    const headers = {
      "content-type": method === "PATCH" ? "application/merge-patch+json" : "application/json",
      // The server names the field manager after this, and the real controllers all go by that name.
      "user-agent": "manager",
      ...(token && { authorization: `Bearer ${token}` }),
    };
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const outgoing = request(server + path, { method, headers, agent: this.agent, timeout: 60_000 }, resolve);
      outgoing.on("timeout", () => outgoing.destroy(new Error(`${method} ${path} timed out`)));
      outgoing.on("error", reject).end(body === undefined ? undefined : JSON.stringify(body));
    });
    const answer = await text(response);
    const code = response.statusCode ?? 0;
    if (code >= 300) throw new ApiError(code, `${method} ${path}: ${code} ${answer.slice(0, 1000)}`);
    return (response.headers["content-type"]?.includes("json") ? JSON.parse(answer) : answer) as T;
  }

  /** Whether a health endpoint answers with success. */
  healthy(path: string): Promise<boolean> {
    return this.call("GET", path).then(
      () => true,
      () => false,
    );
  }

  async list<T extends KubeObject>(apiVersion: string, kind: string, namespace?: string): Promise<T[]> {
    const { items } = await this.call<{ items: T[] }>("GET", collectionPath(apiVersion, kind, namespace));
    return items.map((item) => ({ ...item, apiVersion, kind }));
  }

  /** Calls back whenever a watch has news, and returns once it has ended for any reason. */
  watch(path: string, onNews: () => void): Promise<void> {
    const { server, token } = this.connection;
    const headers = token ? { authorization: `Bearer ${token}` } : {};
    return new Promise((resolve) => {
      request(server + path, { headers, agent: this.agent }, (response) => response.on("data", onNews))
        .on("error", () => resolve())
        .on("close", resolve)
        .end();
    });
  }

  create<T extends KubeObject>(object: T): Promise<T> {
    return this.call("POST", collectionOf(object), object);
  }

  replace<T extends KubeObject>(object: T): Promise<T> {
    return this.call("PUT", pathOf(object), object);
  }

  patch<T extends KubeObject>(object: T, patch: object, subresource: "" | "/status" = ""): Promise<T> {
    return this.call("PATCH", pathOf(object) + subresource, patch);
  }

  /** Deletes with no grace period, as no kubelet would see one out. */
  async remove(object: KubeObject): Promise<void> {
    await this.call("DELETE", `${pathOf(object)}?gracePeriodSeconds=0`).catch(ignoring(404));
  }

  close(): void {
    this.agent.destroy();
  }
}
