import assert from "node:assert/strict";
import { X509Certificate } from "node:crypto";
import { certificates, identityIn, issuers } from "../../sandbox/simulators/cert-manager";
import { fleetOf, render } from "../support/fleets";
import { failure, worldOf } from "./world";

describe("the simulated cert-manager", () => {
  let world;
  const settle = () => world.run(certificates, issuers, certificates);
  const edit = async (name, spec) => {
    await world.store.patch(world.one("Certificate", name), { spec });
    await settle();
    return failure(world.one("Certificate", name), "Ready");
  };
  beforeEach(async () => {
    world = worldOf(render(fleetOf()).filter(({ apiVersion }) => apiVersion === "cert-manager.io/v1"));
    await settle();
  });

  it("issues a tenant's certificates, and again for an added address", async () => {
    const issued = () => new X509Certificate(identityIn(world.one("Secret", "tls-cert")).cert);
    assert.equal(issued().checkIP("10.96.0.7"), undefined);
    assert.equal(await edit("tls-cert", { ipAddresses: ["10.96.0.7"] }), undefined);
    const { serialNumber } = issued();
    await settle();
    assert.deepEqual([issued().checkIP("10.96.0.7"), issued().serialNumber], ["10.96.0.7", serialNumber]);
  });

  const refused = [
    ["tls-cert", { ipAddresses: ["lb.example.test"] }, /not an IP address/],
    ["tls-cert", { dnsNames: [] }, /needs a commonName/],
    ["tls-cert", { commonName: "x".repeat(65) }, /longer than 64/],
    ["tls-cert", { duration: "59m" }, /under an hour/],
    ["tls-cert", { duration: "720h" }, /not shorter than duration/],
    ["tls-cert", { renewBefore: "4m" }, /under five minutes/],
    ["tls-cert", { issuerRef: { kind: "Secret" } }, /no kind of issuer/],
    ["tls-cert", { secretName: "acme-talos-ca" }, /has the same Secret/],
    ["talos-ca", { privateKey: { algorithm: "ECDSA" } }, /may not be replaced/],
  ];
  for (const [name, spec, reason] of refused)
    it(`refuses ${JSON.stringify(spec).slice(0, 60)}`, async () =>
      assert.match((await edit(name, spec)) ?? "", reason));

  it("has no issuer of a certificate that is not a CA", async () => {
    await edit("talos-ca", { isCA: false });
    assert.equal(failure(world.one("Issuer", "talos-ca"), "Ready"), "ErrGetKeyPair");
  });
});
