import { writeFileSync } from "node:fs";
import { Etcd } from "../../../components/live/etcd";
import { issue } from "../../../sandbox/certificates";
import { Daemon } from "../../../sandbox/cluster/daemon";
import { freePort } from "../../../sandbox/cluster/ports";
import { ensureTools, programPath } from "../../../sandbox/tools";
import { eventually } from "./run";

/** With a certificate for one name, it asks its clients for theirs. */
async function tlsFor(path, serverName) {
  const ca = await issue({ commonName: "etcd", isCA: true });
  const server = await issue({ commonName: "server", hosts: [serverName], issuer: ca });
  const client = await issue({ commonName: "root", usage: "client", issuer: ca });
  const files = { "trusted-ca-file": ca.cert, "cert-file": server.cert, "key-file": server.key };
  for (const [flag, text] of Object.entries(files)) writeFileSync(`${path}.${flag}`, text);
  const [rootCertificate, certChain, privateKey] = [ca.cert, client.cert, client.key].map((pem) => Buffer.from(pem));
  const flags = Object.fromEntries(Object.keys(files).map((flag) => [flag, `${path}.${flag}`]));
  return { flags: { ...flags, "client-cert-auth": true }, tls: { rootCertificate, certChain, privateKey } };
}

/** An etcd on loopback with nothing around it, and a client. Its files start with `path`. */
export async function startEtcd(path, serverName?) {
  const port = await freePort();
  const [endpoint, peer] = [`127.0.0.1:${port}`, `http://127.0.0.1:${await freePort()}`];
  const { tls, flags: tlsFlags } = serverName ? await tlsFor(path, serverName) : {};
  const url = `${tls ? "https" : "http"}://${endpoint}`;
  const flags = {
    "data-dir": path,
    "listen-client-urls": url,
    "advertise-client-urls": url,
    "listen-peer-urls": peer,
    "initial-advertise-peer-urls": peer,
    "initial-cluster": `default=${peer}`,
    ...tlsFlags,
  };
  const daemon = await new Daemon({
    program: programPath(await ensureTools(), "etcd"),
    flags,
    log: `${path}.log`,
  }).start();
  const etcd = await eventually(() => Etcd.connect({ endpoint, serverName, tls }, "etcd"));
  async function stop() {
    etcd.close();
    await daemon.stop();
  }
  return { etcd, endpoint, port, tls, stop };
}
