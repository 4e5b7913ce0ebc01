import { rule } from "../../support/engine";
import { golden, imageUrl, machine } from "../../support/hand-written";

describe("policy golden-size", () => {
  const { passes, fails } = rule("golden-size");

  it("passes 5Gi, clones and other DataVolumes", () => {
    passes([
      golden({ size: "5Gi" }),
      machine({ size: "1Gi" }),
      golden({ name: "x", url: "https://example.org/x", size: "1Gi" }),
    ]);
  });

  it("refuses a small golden or imported disk", () => {
    fails(golden({ size: "4Gi" }), /4Gi is too small .* at least 5Gi/);
    fails(machine({ source: { http: { url: imageUrl() } }, size: "2Gi" }), /2Gi is too small/);
    fails(golden({ size: null }), /has no size/);
  });

  it("takes another limit", () => {
    fails(golden(), /6Gi is too small .* at least 10Gi/, { minSize: "10Gi" });
  });
});
