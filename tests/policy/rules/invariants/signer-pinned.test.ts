import { rule, unknown } from "../../support/engine";
import { controlPlane, signer } from "../../support/hand-written";

describe("policy signer-pinned", () => {
  const { passes, fails } = rule("signer-pinned");
  const using = (image) => controlPlane({ api: "v1alpha2", containers: [signer({ image })] });

  it("passes a digest, with or without a tag", () => {
    passes([controlPlane(), using(`signer:v1@sha256:${"a".repeat(64)}`)]);
  });

  it("refuses a tag, half a digest and an image that is not known", () => {
    fails(using("signer:v1"), /"signer:v1", which has no digest/);
    fails(using("signer@sha256:abc"), /no digest/);
    fails(using(unknown), /image is not known/);
  });
});
