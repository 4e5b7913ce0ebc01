import assert from "node:assert/strict";
import { createPublicKey } from "node:crypto";
import { generateKey, issue, traditional } from "../../sandbox/certificates";
import { secret } from "../../sandbox/kube/objects";
import { ACCOUNT_KEY, CA, CHECKSUM, checksumOf, ensureSecret, valuesOf } from "../../sandbox/simulators/kamaji-secrets";
import { worldOf } from "./world";

describe("the simulated Kamaji's Secrets", () => {
  const metadata = { namespace: "lab", name: "acme", uid: "new" };
  const plane = { apiVersion: "kamaji.clastix.io/v1alpha1", kind: "TenantControlPlane", metadata };
  const ensured = (rule, values, rest = {}) => {
    const found = secret({ namespace: "lab", name: `acme-${rule.component}`, ...rest }, values);
    return ensureSecret(plane, worldOf([found]).store, rule);
  };
  const authority = async (request = {}, form = traditional) => {
    const { cert, key } = await issue({ commonName: "kubernetes", isCA: true, ...request });
    return { "ca.crt": cert, "ca.key": form(key) };
  };

  it("keep a valid CA, which gains its owner and its copy for Cluster API", async () => {
    const values = await authority();
    const kept = await ensured(CA, values);
    assert.deepEqual(valuesOf(kept), { ...values, "tls.crt": values["ca.crt"], "tls.key": values["ca.key"] });
    assert.equal(kept.metadata.ownerReferences[0].uid, "new");
  });

  for (const [what, make, annotations] of [
    ["a key in PKCS #8", () => authority({}, (key) => key)],
    ["another's key", () => authority({}, () => traditional(generateKey()))],
    ["less than a day left", () => authority({ seconds: 23 * 3600 })],
    ["a request to rotate", authority, { "certs.kamaji.clastix.io/rotate": "" }],
  ]) {
    it(`replace a CA with ${what}`, async () => {
      const values = await make();
      const made = await ensured(CA, values, { annotations });
      assert.notEqual(valuesOf(made)["ca.crt"], values["ca.crt"]);
      assert.equal(made.metadata.annotations[CHECKSUM], checksumOf(valuesOf(made)));
      assert.notEqual(made.metadata.annotations["certs.kamaji.clastix.io/rotate"], "");
    });
  }

  it("keep a service-account key only if it is RSA", async () => {
    const rsa = await ACCOUNT_KEY.generate();
    assert.deepEqual(valuesOf(await ensured(ACCOUNT_KEY, rsa)), rsa);
    const key = traditional(generateKey());
    const ec = { "sa.key": key, "sa.pub": createPublicKey(key).export({ type: "spki", format: "pem" }) };
    assert.notEqual(valuesOf(await ensured(ACCOUNT_KEY, ec))["sa.key"], key);
  });

  it("are not taken from another controller", async () => {
    const ownerReferences = [{ kind: "Certificate", name: "mine", controller: true }];
    await assert.rejects(ensured(CA, await authority(), { ownerReferences }), /already owned by Certificate mine/);
  });
});
