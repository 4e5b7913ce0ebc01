import { rule, unknown } from "../../support/engine";
import { controlPlane, tenantControlPlane } from "../../support/hand-written";

describe("policy control-plane-volumes", () => {
  const { passes, fails } = rule("control-plane-volumes");
  const ca = { name: "ca", secret: { secretName: "acme-talos-ca" } };
  const host = { name: "root", hostPath: { path: "/" } };

  it("passes ConfigMaps and Secrets, the signer's among them", () => {
    passes(controlPlane({ volumes: [ca, { name: "audit", configMap: { name: unknown } }] }));
  });

  it("refuses every other source, on each kind of control plane", () => {
    fails(controlPlane({ volumes: [host, { name: "nfs", nfs: {} }] }), [/"root" has the source "hostPath"/, /"nfs"/]);
    fails(controlPlane({ api: "v1alpha2", volumes: [{ ...ca, hostPath: unknown }] }), /"hostPath"/);
    fails(tenantControlPlane({ additionalVolumes: [host] }), /"hostPath"/);
    fails(controlPlane({ volumes: unknown }), /extraVolumes is not known/);
  });

  it("refuses the cluster's keys in the API server", () => {
    fails(
      controlPlane({ volumes: [ca], apiServer: { extraVolumeMounts: [{ name: "ca" }] } }),
      /"acme-talos-ca" holds the cluster's own keys/,
    );
  });

  it("takes more sources", () => {
    fails(controlPlane({ volumes: [{ name: "tmp", emptyDir: {} }, host] }), /"hostPath"/, {
      allowedSources: ["emptyDir"],
    });
  });
});
