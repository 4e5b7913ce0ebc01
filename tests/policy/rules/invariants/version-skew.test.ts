import { declared, rule, unknown } from "../../support/engine";
import { controlPlane, deployment } from "../../support/hand-written";

describe("policy version-skew", () => {
  const { passes, fails } = rule("version-skew");
  const at = (version, api = "v1beta1") => deployment({ version, api });

  it("passes a pool up to three minors behind, or on a later patch", () => {
    passes([controlPlane(), at("v1.32.13"), at("v1.35.9")]);
  });

  it("refuses a pool that is ahead or too far behind, in every API version", () => {
    for (const [api, kamaji] of [
      ["v1beta1", "v1alpha1"],
      ["v1beta2", "v1alpha2"],
    ]) {
      fails(
        [controlPlane({ api: kamaji }), at("v1.36.0", api), at("v1.31.14", api)],
        [/v1.36.0 is ahead of .* v1.35.6/, /4 minors behind/],
      );
    }
  });

  it("follows the Cluster to a control plane of another name", () => {
    const cluster = {
      apiVersion: "cluster.x-k8s.io/v1beta2",
      kind: "Cluster",
      metadata: { namespace: "by-hand", name: "acme" },
      spec: { controlPlaneRef: { kind: "KamajiControlPlane", name: "cp" } },
    };
    fails([cluster, controlPlane({ name: "cp", version: "1.34.9" }), at("v1.35.6")], /ahead of .* 1.34.9/);
  });

  it("takes a tighter limit", () => {
    fails([controlPlane(), at("v1.33.13")], /at most 1 are allowed/, { maxSkew: 1 });
  });

  it("judges by a control plane in another stack only if the policy config gives its version", () => {
    passes(at("v1.36.0"));
    fails(at("v1.36.0"), /ahead of .* v1.35/, { controlPlanes: { "by-hand/acme": "v1.35" } });
  });

  it("keeps clusters of one name on two management clusters apart", () => {
    const on = (provider, version) => [controlPlane({ version }), at(version)].map((o) => declared(o, { provider }));
    passes([...on("east", "v1.31.14"), ...on("west", "v1.35.6")]);
  });

  it("does not pass a version that it cannot read", () => {
    fails(
      [controlPlane({ version: unknown }), at("v1.35.6")],
      /spec.version of KamajiControlPlane by-hand\/acme is not known/,
    );
    fails([controlPlane(), at("stable")], /"stable" is not a Kubernetes version/);
  });
});
