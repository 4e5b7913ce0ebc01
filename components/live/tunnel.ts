/** Reaches a Service of the management cluster through its API server, as `kubectl port-forward` does. */
import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { PassThrough } from "node:stream";
import { kinds } from "../base/kubernetes/kinds";
import type { LiveCluster } from "./cluster";
import { type Connection, loadKubeConfig } from "./credentials";
import { ClusterError } from "./errors";
import { conditionOf } from "./objects";

export interface ServicePort {
  readonly namespace: string;
  readonly name: string;
  readonly port: number;
}

export interface Tunnel {
  /** On 127.0.0.1. */
  readonly port: number;
  /** Why the last connection could not be forwarded. Its client sees only that it was closed. */
  readonly failure?: Error;
  close(): void;
}

async function readyPod(live: LiveCluster, service: ServicePort): Promise<{ name: string; port: number }> {
  const title = `Service ${service.namespace}/${service.name}`;
  const { ports, selector } = (await live.get(kinds.Service, service))?.spec ?? {};
  const entry = ports?.find(({ port }) => port === service.port);
  if (!entry || !selector) throw new ClusterError(`${title} does not exist, or leads to no pod on ${service.port}.`);
  const pods = await live.list(kinds.Pod, service.namespace, selector);
  const pod = pods.find((it) => !it.metadata.deletionTimestamp && conditionOf(it, "Ready")?.status === "True");
  if (!pod) throw new ClusterError(`${title} has no ready pod.`);
  const target = entry.targetPort ?? service.port;
  const named = pod.spec?.containers.flatMap((container) => container.ports ?? []).find(({ name }) => name === target);
  return { name: pod.metadata.name, port: Number(named?.containerPort ?? target) };
}

/** Loading a kubeconfig starts its credential plugin, and a plan may open a tunnel to each of hundreds of tenants. */
const configs = new WeakMap<Connection, ReturnType<typeof loadKubeConfig>>();

/** Each connection goes to a pod that is ready at that moment, so the tunnel outlives a restart of the pods. */
export async function openTunnel(live: LiveCluster, connection: Connection, service: ServicePort): Promise<Tunnel> {
  const { PortForward } = await import("@kubernetes/client-node");
  if (!configs.has(connection)) configs.set(connection, loadKubeConfig(connection));
  const forwarder = new PortForward(await configs.get(connection)!);
  const sockets = new Set<Socket>();
  let failure: Error | undefined;

  async function forward(socket: Socket): Promise<void> {
    const pod = await readyPod(live, service);
    const complaints = new PassThrough().on("data", (text: Buffer) => {
      if (text.length > 0) socket.destroy(new Error(text.toString()));
    });
    const opened = await forwarder.portForward(service.namespace, pod.name, [pod.port], socket, complaints, socket);
    const stream = opened as { close(): void; on(event: "close", listener: () => void): void };
    stream.on("close", () => socket.end());
    if (socket.destroyed) stream.close();
    else socket.on("close", () => stream.close());
  }

  const server = createServer((socket) => {
    sockets.add(socket);
    socket.on("error", (error) => (failure = error)).on("close", () => sockets.delete(socket));
    // A refused upgrade is reported as an event with a message, not as an Error.
    forward(socket).catch((error: { message: string }) => socket.destroy(new Error(error.message, { cause: error })));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    get failure() {
      return failure;
    },
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
