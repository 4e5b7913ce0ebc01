import assert from "node:assert/strict";
import { once } from "node:events";
import { createSecureServer } from "node:http2";
import { type AddressInfo, isIP } from "node:net";
import type { TLSSocket } from "node:tls";
import { Etcd } from "../../../components/live/etcd";
import { type Identity, issue } from "../../../sandbox/certificates";

/** A gRPC message of no bytes, which is an answer with no keys. */
const emptyMessage = Buffer.alloc(5);

describe("an etcd that is dialled by its address", () => {
  let ca: Identity;
  before(async () => (ca = await issue({ commonName: "etcd", isCA: true })));

  /** Connects to a server that has a certificate for one host and asks for the client's. Returns the names that were sent. */
  async function dial(host: string, issuer = ca, serverName?: string): Promise<string[]> {
    const own = await issue({ commonName: "server", hosts: [host], issuer });
    const client = await issue({ commonName: "root", usage: "client", issuer: ca });
    const names: string[] = [];
    const server = createSecureServer({ ...own, ca: ca.cert, requestCert: true, rejectUnauthorized: true });
    server.on("secureConnection", (socket: TLSSocket & { servername: unknown }) =>
      names.push(String(socket.servername)),
    );
    server.on("stream", (stream) => {
      stream.resume().respond({ "content-type": "application/grpc" }, { waitForTrailers: true });
      stream.on("wantTrailers", () => stream.sendTrailers({ "grpc-status": "0" })).end(emptyMessage);
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    const endpoint = `127.0.0.1:${(server.address() as AddressInfo).port}`;
    const tls = {
      rootCertificate: Buffer.from(ca.cert),
      certChain: Buffer.from(client.cert),
      privateKey: Buffer.from(client.key),
    };
    try {
      (await Etcd.connect({ endpoint, serverName, tls }, "etcd")).close();
      return names;
    } finally {
      server.close();
    }
  }

  it("is not sent the address as its name, which Node deprecates", async () => {
    assert.deepEqual((await dial("127.0.0.1")).map(isIP), [0]);
  });

  it("needs a certificate for that address, from its own CA", async () => {
    for (const host of ["127.0.0.2", "etcd.invalid", "localhost"])
      await assert.rejects(dial(host), /127\.0\.0\.1 is not in the cert's list/);
    await assert.rejects(dial("127.0.0.1", await issue({ commonName: "other", isCA: true })), /unable to verify/);
  });

  it("is asked for by its own name through a tunnel", async () => {
    assert.deepEqual(await dial("etcd.kamaji.svc", ca, "etcd.kamaji.svc"), ["etcd.kamaji.svc"]);
    await assert.rejects(dial("127.0.0.1", ca, "etcd.kamaji.svc"), /etcd\.kamaji\.svc/);
  });
});
