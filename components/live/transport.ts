/** How a request reaches an API server. Replace it, and a `LiveCluster` dials nothing. */
import * as http from "node:http";
import * as https from "node:https";
import { text } from "node:stream/consumers";
import { type Connection, loadKubeConfig } from "./credentials";

export interface ApiRequest {
  readonly method: "GET" | "POST" | "PATCH" | "DELETE";
  /** With its query, as in `/api/v1/namespaces/a/secrets?limit=500`. */
  readonly path: string;
  readonly accept: string;
  /** The body of a PATCH is a merge patch. */
  readonly body?: object;
  /** Ends the request before its own time is up. */
  readonly signal?: AbortSignal;
}

export interface ApiResponse {
  readonly status: number;
  /** Parsed. Undefined if the answer was not JSON. */
  readonly body?: unknown;
}

export interface Transport {
  /** Awaited before each request. An error from it is final, whereas one from `send` leads to another attempt. */
  open?(): Promise<unknown>;
  /** One attempt. A refusal is a response, not an error. */
  send(request: ApiRequest): Promise<ApiResponse>;
}

export const json = "application/json";

/** The field manager of what this client writes. Pulumi applies as `talos-fleet`. */
export const clientName = "talos-fleet-client";

/** Dials the server that a kubeconfig names, with the credentials that the Kubernetes client library finds there. */
export class KubeconfigTransport implements Transport {
  private config?: ReturnType<typeof loadKubeConfig>;
  private readonly agent = new https.Agent({ keepAlive: true, maxSockets: 16 });

  /** Nothing is loaded or dialled until the first request. */
  constructor(
    private readonly connection: () => Connection | Promise<Connection>,
    private readonly timeoutSeconds = 20,
  ) {}

  /** Loads the kubeconfig, once. */
  open(): ReturnType<typeof loadKubeConfig> {
    return (this.config ??= Promise.resolve(this.connection()).then(loadKubeConfig));
  }

  async send({ method, path, accept, body, signal }: ApiRequest): Promise<ApiResponse> {
    const config = await this.open();
    const { server, proxyUrl } = config.getCurrentCluster() ?? { server: "" };
    const url = new URL(server.replace(/\/$/, "") + path);
    const payload = body ? JSON.stringify(body) : "";
    const headers = {
      Accept: accept,
      "User-Agent": clientName,
      "Content-Type": method === "PATCH" ? "application/merge-patch+json" : json,
      "Content-Length": Buffer.byteLength(payload),
    };
    const timeout = AbortSignal.timeout(1000 * this.timeoutSeconds);
    const options: https.RequestOptions = {
      method,
      headers,
      signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
    };
    await config.applyToHTTPSOptions(options);
    const secure = url.protocol === "https:";
    // The library would make a new agent, and so a new TLS session, for every request.
    if (secure && !proxyUrl) options.agent = this.agent;
    const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
      (secure ? https : http).request(url, options, resolve).on("error", reject).end(payload);
    });
    const raw = await text(response);
    const isJson = response.headers["content-type"]?.includes("json");
    return { status: response.statusCode!, body: isJson ? (JSON.parse(raw) as unknown) : undefined };
  }
}
