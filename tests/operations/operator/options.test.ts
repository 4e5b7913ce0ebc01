import assert from "node:assert/strict";
import { renderOperator } from "../../../operations/operator/run";

describe("the operator's options", () => {
  it("are refused if they are empty or have a line break, before any stack is opened", async () => {
    const given = { stack: "dev", repo: "https://git.example.org/x", branch: "main" };
    for (const flag of ["repo", "backend"]) {
      for (const value of ["", "https://git.example.org/x\nkind: Secret"])
        await assert.rejects(renderOperator({ ...given, [flag]: value }), new RegExp(`--${flag}: .* one line`));
    }
  });
});
