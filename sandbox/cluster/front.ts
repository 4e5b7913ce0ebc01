import { connect, createServer, type Socket } from "node:net";
import { listenOnLoopback } from "./ports";

/** A fixed loopback port in front of a server that may come and go, as a Service is in front of its pods. */
export class Front {
  private backend?: number;
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer({ noDelay: true }, (socket) => this.forward(socket));

  open(): Promise<number> {
    return listenOnLoopback(this.server);
  }

  /** Sends connections to a port, or drops them if there is none. A change cuts those that are open. */
  routeTo(backend: number | undefined): void {
    if (backend === this.backend) return;
    this.backend = backend;
    for (const socket of this.sockets) socket.destroy();
  }

  private forward(client: Socket): void {
    if (this.backend === undefined) return void client.destroy();
    const backend = connect({ host: "127.0.0.1", port: this.backend, noDelay: true });
    const cut = () => {
      this.sockets.delete(client);
      client.destroy();
      backend.destroy();
    };
    this.sockets.add(client);
    client.on("error", cut).on("close", cut).pipe(backend).on("error", cut).pipe(client);
  }
}
