import assert from "node:assert/strict";
import { webcrypto, X509Certificate } from "node:crypto";
import { once } from "node:events";
import { createSecureServer } from "node:http2";
import { join } from "node:path";
import * as x509 from "@peculiar/x509";
import { LiveView } from "../../../components/live/view";
import { makeTalosconfig } from "../../../operations/talosconfig/talosconfig";
import { findCondaProgram } from "../../../sandbox/tools/conda";
import { run } from "../../e2e/support/run";
import { scratchFolder } from "../../support/folders";
import { MemoryCluster } from "../../support/memory-cluster";

const ed25519 = { name: "Ed25519" };

/** As cert-manager makes the Talos CA, and the signer a worker's certificate. */
async function certified(subject, extensions, issuer?) {
  const keys = await webcrypto.subtle.generateKey(ed25519, true, ["sign", "verify"]);
  const signingKey = issuer?.signingKey ?? keys.privateKey;
  const fields = {
    subject,
    issuer: "CN=talos",
    publicKey: keys.publicKey,
    signingKey,
    signingAlgorithm: ed25519,
    extensions,
  };
  const cert = (await x509.X509CertificateGenerator.create(fields, webcrypto)).toString("pem");
  const key = x509.PemConverter.encode(await webcrypto.subtle.exportKey("pkcs8", keys.privateKey), "PRIVATE KEY");
  return { cert, key, signingKey };
}

describe("a tenant's talosconfig", () => {
  const write = scratchFolder();
  let cluster, ca, notes;
  const make = (options = {}) =>
    makeTalosconfig(new LiveView(cluster), { tenant: "acme", onProgress: (note) => notes.push(note), ...options });

  function addWorker(name, addresses, tenant = "acme") {
    const pool = `${tenant}-${name.split("-")[1]}`;
    const labels = { "cluster.x-k8s.io/cluster-name": tenant, "cluster.x-k8s.io/deployment-name": pool };
    cluster.add("Machine", `tenant-acme/${name}`, {
      metadata: { labels },
      spec: { clusterName: tenant },
      status: { addresses },
    });
  }
  const internal = (address) => [
    { type: "Hostname", address: "a" },
    { type: "InternalIP", address },
  ];

  beforeEach(async () => {
    [cluster, notes] = [new MemoryCluster(), []];
    ca = await certified("CN=talos", [new x509.BasicConstraintsExtension(true, undefined, true)]);
    cluster.add("Cluster", "tenant-acme/acme");
    cluster.add("Secret", "tenant-acme/acme-talos-ca", { data: { "tls.crt": btoa(ca.cert), "tls.key": btoa(ca.key) } });
    const labels = { "cluster.x-k8s.io/cluster-name": "acme", "talos-fleet/pool": "web" };
    cluster.add("MachineDeployment", "tenant-acme/acme-web", { metadata: { labels }, spec: { clusterName: "acme" } });
  });

  it("has a context for each worker with an address, and a reader's certificate for eight hours", async () => {
    addWorker("acme-web-b", internal("10.0.0.2"));
    addWorker("acme-gpu-a", internal("10.0.0.1"));
    addWorker("acme-web-c", internal("elsewhere.example.test"));
    addWorker("other-web-a", internal("10.0.0.3"), "other");
    const { context, contexts } = await make();
    assert.deepEqual(
      Object.entries(contexts).map(([name, { endpoints, nodes }]) => `${name} ${endpoints} ${nodes}`),
      ["tenant-acme/acme-gpu-a 10.0.0.1 10.0.0.1", "tenant-acme/acme-web-b 10.0.0.2 10.0.0.2"],
    );
    assert.match(notes[0], /no address yet.*acme-web-c/);
    const { subject, validFrom, validTo, keyUsage } = new X509Certificate(atob(contexts[context].crt));
    assert.deepEqual([subject, keyUsage], ["O=os:reader", ["1.3.6.1.5.5.7.3.2"]]);
    assert.equal(Date.parse(validTo) - Date.parse(validFrom), (8 * 60 + 5) * 60_000);
    assert.deepEqual(Object.keys((await make({ pool: "web" })).contexts), ["tenant-acme/acme-web-b"]);
  });

  it("has the credential alone while there is no worker", async () => {
    const { context, contexts } = await make();
    assert.deepEqual([context, contexts[context].endpoints], ["tenant-acme/acme", []]);
    assert.match(notes[0], /no worker to dial/);
  });

  it("refuses a bad role, lifetime, pool or tenant", async () => {
    await assert.rejects(
      make({ role: "impersonator" }),
      /--role: "impersonator" is not one of reader, operator, admin/,
    );
    await assert.rejects(make({ ttl: "9000h" }), /--ttl: .* at most 720h/);
    await assert.rejects(make({ pool: "db" }), /no pool "db". Give one of web/);
    await assert.rejects(make({ tenant: "tenant-acme/other" }), /other-talos-ca does not exist/);
  });

  it("lets the real talosctl log in to a server that trusts only the tenant's CA", async function () {
    const talosctl = findCondaProgram("talosctl");
    if (!talosctl) this.skip();
    addWorker("acme-web-a", internal("127.0.0.1"));
    const home = write({ talosconfig: await make({ role: "os:operator" }) });
    const call = (...args) =>
      run(talosctl, ["--talosconfig", join(home, "talosconfig"), ...args], { env: { HOME: home } });
    assert.match((await call("config", "info")).output, /Endpoints: +127.0.0.1\s+Roles: +os:operator/);

    const names = new x509.SubjectAlternativeNameExtension([{ type: "ip", value: "127.0.0.1" }]);
    const { cert, key } = await certified("CN=worker", [names], ca);
    const server = createSecureServer({ cert, key, ca: ca.cert, requestCert: true, rejectUnauthorized: true });
    const seen = [];
    server.on("stream", (stream, headers) => {
      seen.push([headers[":path"], headers.nodes, stream.session.socket.getPeerCertificate().subject.O]);
      stream.respond({ "content-type": "application/grpc" }, { waitForTrailers: true });
      stream.on("wantTrailers", () => stream.sendTrailers({ "grpc-status": "0" }));
      // One message with no fields.
      stream.resume().end(Buffer.alloc(5));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    try {
      const { status, output } = await call("--endpoints", `127.0.0.1:${server.address().port}`, "version");
      assert.equal(status, 0, output);
      assert.deepEqual(seen, [["/machine.MachineService/Version", "127.0.0.1", "os:operator"]]);
    } finally {
      server.close();
    }
  });
});
