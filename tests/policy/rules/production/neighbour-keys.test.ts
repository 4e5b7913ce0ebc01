import { rule } from "../../support/engine";
import { controlPlane, tenantControlPlane } from "../../support/hand-written";

describe("policy neighbour-keys", () => {
  const { passes, fails } = rule("neighbour-keys");
  const from = (secretName) => ({ name: "keys", secret: { secretName } });
  const bolt = () => controlPlane({ name: "bolt" });

  it("passes its own signer's Secret, a name that no tenant has, and a tenant in another namespace", () => {
    passes([controlPlane({ volumes: [from("acme-talos-ca"), from("corporate-ca"), from("bolt-audit")] }), bolt()]);
    const elsewhere = bolt();
    elsewhere.metadata.namespace = "other";
    passes([controlPlane({ volumes: [from("bolt-ca")] }), elsewhere]);
  });

  it("names the tenant whose keys are mounted, on each kind of control plane and through a projection", () => {
    const message = /"bolt-talos-ca" holds the keys of tenant \S+\/bolt /;
    const projected = { name: "all", projected: { sources: [{ secret: { name: "bolt-talos-ca" } }] } };
    fails([controlPlane({ volumes: [from("bolt-talos-ca")] }), bolt()], message);
    fails([tenantControlPlane({ additionalVolumes: [projected] }), bolt()], message);
  });
});
