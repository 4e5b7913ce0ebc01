// The one endpoint of a kubelet that a port-forward needs. The real API server relays to it.
import { once } from "node:events";
import { createServer } from "node:https";
import { connect } from "node:net";
import { WebSocketServer } from "ws";
import { issue } from "../certificates";
import { listenOnLoopback } from "../cluster/ports";

const PROTOCOL = "v4.channel.k8s.io";
const DATA = 0;
const ERROR = 1;

export interface Kubelet {
  /** For a Node's `status.daemonEndpoints`. Its address is 127.0.0.1. */
  readonly port: number;
  close(): Promise<void>;
}

/** @param backends The loopback port behind each `namespace/pod:port`. Nothing listens on a pod's other ports. */
export async function startPortForwardingKubelet(backends: Readonly<Record<string, number>>): Promise<Kubelet> {
  const server = createServer(await issue({ commonName: "kubelet", hosts: ["127.0.0.1"], usage: "server" }));
  const streams = new WebSocketServer({ server, handleProtocols: (offered) => offered.has(PROTOCOL) && PROTOCOL });
  streams.on("connection", (stream, request) => {
    const url = new URL(request.url ?? "", "https://kubelet");
    const port = Number(url.searchParams.get("port"));
    const send = (channel: number, bytes: Buffer) => stream.send(Buffer.concat([Buffer.of(channel), bytes]));
    // Each channel starts with the port's number, low byte first.
    for (const channel of [DATA, ERROR]) send(channel, Buffer.of(port & 0xff, port >> 8));
    const backend = backends[`${url.pathname.replace("/portForward/", "")}:${port}`];
    if (backend === undefined) {
      send(ERROR, Buffer.from(`error forwarding port ${port}: connection refused`));
      return stream.close();
    }
    const socket = connect(backend, "127.0.0.1");
    socket.on("data", (bytes) => send(DATA, bytes));
    socket.on("error", () => stream.close()).on("close", () => stream.close());
    stream.on("message", (frame: Buffer) => frame[0] === DATA && socket.write(frame.subarray(1)));
    stream.on("close", () => socket.destroy());
  });
  return {
    port: await listenOnLoopback(server),
    async close() {
      for (const stream of streams.clients) stream.terminate();
      await once(server.close(), "close");
    },
  };
}
