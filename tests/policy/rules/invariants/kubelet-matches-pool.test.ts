import { rule, takenOver, unknown } from "../../support/engine";
import { config, configText, deployment, kubelet, tenant } from "../../support/hand-written";

describe("policy kubelet-matches-pool", () => {
  const { passes, fails } = rule("kubelet-matches-pool");
  const running = (kubeletImage) => config({ data: configText({ kubeletImage }) });

  it("passes the same version from any registry, in any size and with a digest", () => {
    passes(tenant());
    passes(tenant({ config: running(`mirror.test:5000/ghcr.io/kubelet:v1.35.6-slim@sha256:${"a".repeat(64)}`) }));
    passes(tenant({ config: takenOver(config()) }));
  });

  it("shows both when even the patch differs", () => {
    fails(
      tenant({ config: running(kubelet("v1.35.5")) }),
      /version is "v1.35.6", but the kubelet image is ".*:v1.35.5"/,
    );
    fails(tenant({ config: takenOver(config({ facts: { kubeletImage: kubelet("v1.34.9") } })) }), /v1.34.9/);
  });

  it("refuses a side that states no version", () => {
    fails(tenant({ config: running("") }), /names no kubelet image/);
    fails(tenant({ config: config({ data: unknown, facts: { kubeletImage: undefined } }) }), /names no kubelet image/);
    fails(tenant({ deployment: deployment({ version: null }) }), /gives no Kubernetes version/);
  });

  it("reads the patches that the bootstrap provider applies", () => {
    const image = kubelet("v1.34.9");
    fails(tenant({ config: config({ strategicPatches: [`machine: {kubelet: {image: "${image}"}}`] }) }), /v1.34.9/);
    fails(
      tenant({ config: config({ configPatches: [{ op: "replace", path: "/machine/kubelet/image", value: image }] }) }),
      /v1.34.9/,
    );
    passes(tenant({ config: config({ strategicPatches: ["machine: {sysctls: {}}"] }) }));
  });
});
