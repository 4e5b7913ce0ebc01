import { rule, unknown } from "../../support/engine";
import { controlPlane, signer, tenantControlPlane } from "../../support/hand-written";

describe("policy signer-restricted", () => {
  const { passes, fails } = rule("signer-restricted");
  const withContext = (context) => controlPlane({ containers: [signer({}, context)] });

  it("passes any user but root, and leaves other sidecars alone", () => {
    passes([withContext({ runAsUser: 1000 }), controlPlane({ containers: [{ name: "logs", image: "logs" }] })]);
  });

  it("names each departure with its remedy", () => {
    fails(
      withContext({ runAsUser: 0, privileged: true }),
      /runAsUser is 0 \(set 65532\), privileged is true \(remove it\)/,
    );
    fails(withContext({ readOnlyRootFilesystem: false }), /readOnlyRootFilesystem is false \(set true\)\.$/);
    fails(withContext({ seccompProfile: { type: "Unconfined" } }), /seccompProfile.type is "Unconfined"/);
    fails(withContext({ capabilities: { add: ["SYS_ADMIN"] } }), /drop lacks ALL .*add has "SYS_ADMIN"/);
    fails(withContext({ allowPrivilegeEscalation: unknown }), /allowPrivilegeEscalation is not known/);
  });

  it("knows a signer of another name by its image or its port", () => {
    fails(controlPlane({ containers: [signer({ name: "trustd", securityContext: null })] }), /runAsNonRoot is unset/);
    fails(
      tenantControlPlane({ additionalContainers: [{ name: "a", image: "b", ports: [{ containerPort: 50001 }] }] }),
      /runAsNonRoot is unset/,
    );
  });
});
