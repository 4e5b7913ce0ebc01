import assert from "node:assert/strict";
import { rule, unknown } from "../../support/engine";
import { config, controlPlane, golden, helmRelease, imageUrl } from "../../support/hand-written";

describe("policy air-gap", () => {
  const { passes, fails } = rule("air-gap");
  const mirrored = golden({ url: imageUrl().replace("factory.talos.dev", "factory.acme.org") });

  it("passes hosts that are allowed", () => {
    passes(mirrored, { allowedHosts: ["factory.acme.org"] });
    passes(mirrored, { allowedHosts: ["*.acme.org"] });
  });

  it("names each other host once, with its field", () => {
    fails(mirrored, /"factory.acme.org" is public, and is named by spec.source.http.url. Redirect/, {
      allowedHosts: ["acme.org"],
    });
    fails(controlPlane({ addons: { konnectivity: {} } }), [
      /"ghcr.io"/,
      /"registry.k8s.io" .* the default of spec.registry and 2 more/,
    ]);
  });

  it("judges the annotation of a machine config that is not known yet", () => {
    const mirrors = { "*": ["https://mirror.acme.org"] };
    const template = config({ data: unknown, facts: { mirrors, skipFallback: ["*"] } });
    passes(template, { allowedHosts: ["mirror.acme.org"] });
    fails(template, /"mirror.acme.org"/);
  });

  it("does not pass an image that is not known, but waits for other values", () => {
    fails(helmRelease({ image: unknown }), /spec.values.image is not known/);
    passes(helmRelease({ address: unknown }));
  });

  it("does not quote a host from a Secret", () => {
    const data = { url: Buffer.from("https://hunter2.example.org").toString("base64") };
    const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "hook" }, data };
    assert.doesNotMatch(fails(secret, /A host in this Secret is public, and is named by data.url/), /hunter2/);
  });

  it("refuses a URL in place of a host", () => {
    fails([], /air-gap.allowedHosts\[0\]: .* is not a host/, { allowedHosts: ["https://acme.org"] });
  });
});
