import assert from "node:assert/strict";
import { createPrivateKey, X509Certificate } from "node:crypto";
import { LiveView } from "../../../components/live/view";
import { checkCredential, withCredential } from "../../../operations/kubeconfig/credential";
import { generateKey, issue, traditional } from "../../../sandbox/certificates";
import { MemoryCluster } from "../../support/memory-cluster";

const tenant = { namespace: "tenant-acme", name: "acme" };
const encoded = (text) => Buffer.from(text).toString("base64");

describe("a short-lived credential", () => {
  const kubeconfig = { users: [{ name: "tenant-acme/acme", user: {} }] };

  function clusterWith(data) {
    const cluster = new MemoryCluster();
    cluster.add("Secret", "tenant-acme/acme-ca", { data });
    return new LiveView(cluster);
  }

  it("is signed with an RSA key as Kamaji writes it, and ends with the CA at the latest", async () => {
    const ca = await issue({ commonName: "kubernetes", isCA: true, key: generateKey("RSA"), seconds: 3600 });
    const cluster = clusterWith({ "ca.crt": encoded(ca.cert), "ca.key": encoded(traditional(ca.key)) });
    const made = (await withCredential(cluster, tenant, kubeconfig, { user: "ann", group: ["dev"] })).kubeconfig;
    const [cert, key] = Object.values(made.users[0].user).map((text) => Buffer.from(text, "base64"));
    const [certificate, authority] = [new X509Certificate(cert), new X509Certificate(ca.cert)];
    assert.ok(certificate.verify(authority.publicKey) && certificate.checkPrivateKey(createPrivateKey(key)));
    assert.deepEqual(
      [certificate.subject, certificate.validTo, certificate.ca, made["current-context"]],
      ["O=dev\nCN=ann", authority.validTo, false, "ann@tenant-acme/acme"],
    );
  });

  it("is refused for a CA that cannot be read, without quoting it", async () => {
    const making = withCredential(clusterWith({ "ca.key": encoded("hunter2") }), tenant, kubeconfig, { user: "ann" });
    await assert.rejects(making, ({ message }) => /acme-ca has no CA/.test(message) && !message.includes("hunter2"));
  });

  it("is refused for options that make none, with the flag and the remedy", () => {
    assert.throws(() => checkCredential({ ttl: "8" }), /--ttl: "8" is not a duration/);
    assert.throws(() => checkCredential({ ttl: "0s" }), /expire at once/);
    assert.throws(() => checkCredential({ ttl: "721h" }), /at most 720h/);
    assert.throws(() => checkCredential({ group: ["dev"] }), /--group: .*Add --user/);
    assert.throws(() => checkCredential({ user: "" }), /--user: /);
  });
});
