import assert from "node:assert/strict";
import { keys } from "../../../components/base/kubernetes/names";
import { deepMerge } from "../../../components/base/values/data";
import { readSignerRevision } from "../../../components/live/identity";
import { dialsByAddress, SignerAddress } from "../../../components/live/signer-address";
import { MemoryCluster } from "../../support/memory-cluster";

const acme = { namespace: "tenant-acme", name: "acme" };
const address = "10.96.0.7";

describe("the signer's address", () => {
  let cluster, patched;
  const signer = (at = address) => new SignerAddress(cluster, acme, cluster.kinds.KamajiControlPlane, at);
  const annotations = () => cluster.find("KamajiControlPlane").spec.deployment.podAdditionalMetadata.annotations;
  const issue = (revision, more = []) => {
    const { generation } = cluster.find("Certificate").metadata;
    const conditions = [{ type: "Ready", status: "True", observedGeneration: generation }, ...more];
    cluster.find("Certificate").status = { revision, conditions };
  };
  const rollOut = (status = {}) =>
    cluster.merge("Deployment", "", {
      spec: { template: { metadata: { annotations: annotations() } } },
      status: { observedGeneration: 1, replicas: 2, updatedReplicas: 2, availableReplicas: 2, ...status },
    });
  const stopsAt = (step, at = address) => assert.rejects(signer(at).serve(0), step);

  beforeEach(() => {
    [cluster, patched] = [new MemoryCluster(), []];
    cluster.add("Certificate", "tenant-acme/acme-talos-tls-cert", { metadata: { generation: 1 }, spec: {} });
    cluster.add("KamajiControlPlane", "tenant-acme/acme", {
      spec: { deployment: { podAdditionalMetadata: { annotations: { [keys.signerRevision]: "3" } } } },
    });
    cluster.add("Deployment", "tenant-acme/acme", { metadata: { generation: 1 }, spec: { replicas: 2 } });
    cluster.patch = async ({ kind }, _, patch) => {
      patched.push(kind);
      const generation = cluster.find(kind).metadata.generation + 1;
      cluster.merge(kind, "", deepMerge(patch, { metadata: { generation } }));
    };
    issue(3);
    rollOut();
  });

  it("is dialled by Talos before v1.12.3", () => {
    const old = ["v1.9.0", "v1.11.6", "v1.12.0-beta.1", "v1.12.2", "v1.13.0-alpha.0"];
    const versions = [...old, "v1.12.3", "v1.12.11", "v1.13.0-alpha.1", "v1.13.0", "v2.0.0"];
    assert.deepEqual(versions.filter(dialsByAddress), old);
  });

  it("restarts the pods only once the certificate is issued, and ends only once no old pod is left", async () => {
    await stopsAt(/certificate was not issued within .*describe certificate acme-talos-tls-cert/);
    await stopsAt(/certificate was not issued/);
    issue(3, [{ type: "Issuing", status: "True" }]);
    await stopsAt(/certificate was not issued/);
    assert.deepEqual([patched, await signer().state()], [["Certificate"], "unserved"]);

    issue(4);
    await stopsAt(/pods did not restart/);
    rollOut({ replicas: 4 });
    await stopsAt(/pods did not restart/);
    rollOut();
    await signer().serve(0);
    assert.deepEqual([patched, await signer().state()], [["Certificate", "KamajiControlPlane"], "served"]);
  });

  it("joins those of other pools", async () => {
    cluster.merge("Certificate", "", { spec: { ipAddresses: ["192.0.2.1"] } });
    await stopsAt(/not issued/);
    assert.deepEqual(cluster.find("Certificate").spec.ipAddresses, ["192.0.2.1", address]);
  });

  it("does not pass for a renewal, which would restart the pods again", async () => {
    await stopsAt(/not issued/);
    issue(4);
    await stopsAt(/did not restart/);
    assert.equal(await readSignerRevision(cluster, acme), 3);
    issue(5);
    assert.equal(await readSignerRevision(cluster, acme), 5);
  });

  it("is not known of a cluster that runs its signer some other way", async () => {
    cluster.drop("Certificate");
    assert.equal(await signer().state(), "unknown");
  });
});
