import assert from "node:assert/strict";
import { toYaml } from "../../../components/base/kubernetes/manifest";
import { LiveView } from "../../../components/live/view";
import { readKubeconfig } from "../../../operations/kubeconfig/read";
import { MemoryCluster } from "../../support/memory-cluster";

const certificates = { "client-certificate-data": "Y2VydA==", "client-key-data": "a2V5" };
const encoded = (text) => Buffer.from(text).toString("base64");
const kamajis = (server, user = certificates) =>
  encoded(
    toYaml({
      clusters: [{ name: "acme", cluster: { server, "certificate-authority-data": "Y2E=" } }],
      users: [{ name: "kubernetes-admin", user }],
    }),
  );

describe("a tenant's kubeconfig", () => {
  let cluster;
  const read = (tenant = "acme", options = {}) => readKubeconfig(new LiveView(cluster), tenant, options);
  const dialled = async (options) => (await read("acme", options)).kubeconfig.clusters[0].cluster;
  const store = (text) => cluster.merge("Secret", "", { data: { "admin.conf": text } });

  beforeEach(() => {
    cluster = new MemoryCluster();
    cluster.add("Cluster", "tenant-acme/acme");
    cluster.add("Secret", "tenant-acme/acme-admin-kubeconfig", {
      data: {
        "admin.conf": kamajis("https://acme.example.test"),
        "admin.svc": kamajis("https://acme.tenant-acme.svc:6443"),
      },
    });
  });

  it("names every entry after the tenant, and takes nothing from the Secret but the address and certificates", async () => {
    store(kamajis("https://acme.example.test", { ...certificates, exec: { command: "anything" } }));
    const { kubeconfig, note } = await read();
    const name = "tenant-acme/acme";
    assert.deepEqual(kubeconfig.users, [{ name, user: certificates }]);
    assert.deepEqual(kubeconfig.contexts, [{ name, context: { cluster: name, user: name } }]);
    assert.deepEqual([kubeconfig["current-context"], note], [name, undefined]);
  });

  it("dials the host, the Service, or a given address under a name that the certificate has", async () => {
    assert.equal((await dialled({})).server, "https://acme.example.test");
    assert.equal((await dialled({ inCluster: true })).server, "https://acme.tenant-acme.svc:6443");
    assert.equal((await dialled({ server: "https://localhost:7443" }))["tls-server-name"], undefined);
    assert.equal((await dialled({ server: "https://proxy.example.test" }))["tls-server-name"], "acme.tenant-acme.svc");
  });

  it("dials a Gateway or a load balancer by the host, which Kamaji does not know", async () => {
    const annotations = { "talos-fleet/public-host": "api.example.test" };
    const spec = { network: { serviceType: "ClusterIP" } };
    cluster.add("KamajiControlPlane", "tenant-acme/acme", { metadata: { annotations }, spec });
    const { server, "tls-server-name": name } = await dialled({});
    assert.deepEqual([server, name, (await read()).note], ["https://api.example.test:443", undefined, undefined]);
  });

  it("says how to reach a tenant that has no host", async () => {
    cluster.add("KamajiControlPlane", "tenant-acme/acme", { spec: { network: { serviceType: "ClusterIP" } } });
    assert.match((await read()).note, /kubectl -n tenant-acme port-forward service\/acme 6443/);
  });

  it("needs only the right to read the Secret, if the namespace is given", async () => {
    cluster.forbidden = ["Cluster", "KamajiControlPlane"];
    assert.equal((await read("tenant-acme/acme")).kubeconfig.kind, "Config");
  });

  it("refuses a tenant that is unknown or ambiguous, and options that are wrong", async () => {
    await assert.rejects(read("acne"), /no tenant "acne". The nearest is acme/);
    await assert.rejects(read("other/acme"), /Secret other\/acme-admin-kubeconfig does not exist/);
    await assert.rejects(read("a/b/c"), /is not a tenant/);
    await assert.rejects(read("acme", { server: "localhost:6443" }), /--server: .* is not an API server's URL/);
    await assert.rejects(read("acme", { server: "https://localhost", inCluster: true }), /Give one of them/);
    cluster.add("Cluster", "other/acme");
    await assert.rejects(read(), /may be tenant-acme\/acme or other\/acme/);
  });

  it("does not quote a Secret that it cannot parse", async () => {
    store(encoded("client-key-data: [hunter2"));
    await assert.rejects(read(), ({ message }) => /no whole kubeconfig/.test(message) && !message.includes("hunter2"));
  });
});
