/** As much of an API server as locks need, and a way to reach it, or any other transport, with a kubeconfig. */
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { deepMerge } from "../../../components/base/values/data";

export class Leases {
  readonly stored = new Map();
  /** A status with which to refuse every request. */
  refusal;

  /** As a `Transport`. */
  async send({ method, path: url, body }) {
    if (this.refusal) return { status: this.refusal, body: { message: "It is refused." } };
    const [path, query] = url.split("?");
    const match = /\/leases(?:\/(.+))?$/.exec(path);
    if (!match) return { status: 404 };
    const name = match[1] ?? body?.metadata.name;
    const found = this.stored.get(name);
    const store = (lease) => {
      this.stored.set(name, deepMerge(lease, { metadata: { resourceVersion: randomUUID() } }));
      return { status: 200, body: this.stored.get(name) };
    };
    const conflict = { status: 409, body: {} };

    if (method === "POST") return found ? conflict : store(deepMerge(body, { metadata: { uid: randomUUID() } }));
    if (!name) {
      const [key, value] = new URLSearchParams(query).get("labelSelector").split("=");
      const items = [...this.stored.values()].filter(({ metadata }) => metadata.labels?.[key] === value);
      return { status: 200, body: { items } };
    }
    if (!found) return { status: 404 };
    if (method === "PATCH") return body.metadata.uid === found.metadata.uid ? store(deepMerge(found, body)) : conflict;
    if (method === "DELETE" && body.preconditions.resourceVersion !== found.metadata.resourceVersion) return conflict;
    if (method === "DELETE") this.stored.delete(name);
    return { status: 200, body: found };
  }
}

/** Serves a transport over HTTP on the loopback address. */
export async function serve(transport, context = "local") {
  const server = createServer(async (request, response) => {
    const { method, url: path, headers } = request;
    const sent = await text(request);
    const answer = await transport.send({
      method,
      path,
      accept: headers.accept,
      body: sent ? JSON.parse(sent) : undefined,
    });
    response.writeHead(answer.status, { "Content-Type": "application/json" }).end(JSON.stringify(answer.body ?? {}));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const cluster = { server: `http://127.0.0.1:${server.address().port}`, "insecure-skip-tls-verify": true };
  const kubeconfig = JSON.stringify({
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name: "local", cluster }],
    users: [{ name: "local", user: {} }],
    contexts: [{ name: context, context: { cluster: "local", user: "local" } }],
  });
  return { kubeconfig, close: () => void server.close().closeAllConnections() };
}
