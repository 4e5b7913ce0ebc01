import { randomInt } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer, type AddressInfo, type Server } from "node:net";

export async function listenOnLoopback(server: Server, port = 0): Promise<number> {
  await once(server.listen(port, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

/**
 * A free TCP port for another program. It lies below the ephemeral range, so no outgoing connection takes it meanwhile.
 * This process keeps the UDP port of that number, so no sandbox picks it while the program starts or is down.
 */
export async function freePort(pick = () => randomInt(12_000, 32_000)): Promise<number> {
  for (;;) {
    const port = pick();
    const [claim, probe] = [createSocket("udp4").unref(), createServer()];
    try {
      await once(claim.bind(port, "127.0.0.1"), "listening");
      await listenOnLoopback(probe, port);
      await once(probe.close(), "close");
      return port;
    } catch (error) {
      claim.close();
      if ((error as NodeJS.ErrnoException).code !== "EADDRINUSE") throw error;
    }
  }
}
