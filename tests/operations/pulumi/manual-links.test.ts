import assert from "node:assert/strict";
import { withLink } from "../../../components/base/checks/rules";
import { withoutCredentials } from "../../../operations/pulumi/events";

describe("a message from the engine", () => {
  it("keeps a rule's link to the manual, and no other fragment", () => {
    const message = withLink("gpu-driver-missing", "No driver.");
    assert.match(message, /\.md#gpu-driver-missing$/);
    assert.equal(withoutCredentials(`${message} https://a.test/b#secret`), `${message} https://a.test/b#***`);
  });
});
