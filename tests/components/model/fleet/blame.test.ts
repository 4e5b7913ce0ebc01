import assert from "node:assert/strict";
import { oncePerClass } from "../../../../components/model/fleet/blame";

describe("how far a class's mistake reaches", () => {
  it("is said after the whole message, even if a user's text in it looks like a link", () => {
    const message = "The key is x See docs/y.";
    const [told] = oncePerClass([{ severity: "error", rule: "value", path: "classes.a", message, tenant: "b/c" }]);
    assert.equal(told.message, `${message} It reaches 1 tenant, b/c.`);
  });
});
