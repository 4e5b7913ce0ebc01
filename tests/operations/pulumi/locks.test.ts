import assert from "node:assert/strict";
import { CannotRun } from "../../../operations/common/outcome";
import { despiteStaleLocks } from "../../../operations/pulumi/locks";

describe("a stack whose lock file a kill has left empty", () => {
  it("is reported with the command that frees it, which is not run unasked", async () => {
    const work = () => Promise.reject(new CannotRun("pulumi state delete failed. error: unexpected end of JSON input"));
    await assert.rejects(despiteStaleLocks("absent", ["dev"], work), /JSON input\n.*run `pulumi cancel --stack dev`/);
  });
});
